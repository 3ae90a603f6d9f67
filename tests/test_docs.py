"""The manual's steps work as written."""

import re
import textwrap

from tests.scaffolded import make_small_course
from tests.support import ROOT, autograder


def test_the_steps_for_adding_an_exercise_verify(tmp_path):
    make_small_course(tmp_path)
    page = (ROOT / "docs/authoring.md").read_text().replace("TOPIC", "first")
    steps = re.findall(r"(?ms)^\d\. .*? in `(\S+)`.*?```\w+\n(.*?) *```", page)
    assert len(steps) == 7
    for file, code in steps:
        path = tmp_path / file
        header = "" if "tests" not in file or "assignments" in file else public_header(tmp_path)
        before = path.read_text() if path.exists() else header
        path.write_text(f"{before}\n\n{textwrap.dedent(code)}")
    options = ["--deep", "--exercise", "clip", "--seeds", 30]
    assert "Verified" in autograder("verify", *options, cwd=tmp_path).stdout


def public_header(root):
    return (root / "assignments/first/tests/clip.py").read_text().split("@test_case")[0]


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text())
                assert anchor in [each.lower().replace(" ", "-") for each in headings]
