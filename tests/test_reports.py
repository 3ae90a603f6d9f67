import re

import pytest

from autograder.gradebook import mark_answer, open_gradebook, override, read_outline
from autograder.records import Submission
from autograder.reports import render_feedback, write_reports
from tests.small_course import MODEL_ANSWER, RUBRIC, attempt, by_student, enter, result
from tests.support import read_grades

MARKUP = "<script>alert(1)</script>"
MISTAKE = {"mistake": "added instead", "hint": "Use `*`.", "picture": "<svg/>"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    with open_gradebook(folder, create=True) as book:
        enter(book, attempt("ada", why="One.", how="Two."), attempt("=1+1", name=MARKUP))
        wrong = [attempt("bo", "+", why=MARKUP), attempt("Bo", "+")]
        enter(book, *wrong, outcome=result(seen=f"It gave {MARKUP}.", **MISTAKE))
        enter(book, attempt("cy", "odd"), outcome=result(crash="KeyError: hidden_input"))
        enter(book, attempt("di", "stub"), outcome=result(attempted=False))
        enter(book, Submission(MARKUP, status="corrupt", notes=("@SUM(A1) is cut short.",)))
        mark_answer(book, "bo", "why", [0], f"No {MARKUP}")
        override(book, "Bo", "double", 1.5, f"For {MARKUP}")
        write_reports(book)
    return folder


def page(out, student):
    with open_gradebook(out) as book:
        return (out / "feedback" / by_student(book)[student].page).read_text()


def words(html):
    return " ".join(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", html).split())


def test_grades_hold_the_exercises_and_their_sum(out):
    grades = read_grades(out)
    assert list(grades["bo"].items()) == [
        *{"student": "bo", "status": "graded", "double": "0", "triple": "4"}.items(),
        *{"total": "4", "note": ""}.items(),
    ]
    assert (grades["Bo"]["double"], grades["Bo"]["total"]) == ("1.5", "5.5")
    assert list(grades[MARKUP].values())[1:5] == ["corrupt", "", "", ""]


def test_formulas_stay_text(out):
    assert read_grades(out)["'=1+1"]["total"] == "8"
    assert read_grades(out)[MARKUP]["note"] == "'@SUM(A1) is cut short."


def test_every_row_has_a_page_that_loads_and_runs_nothing(out):
    pages = list((out / "feedback").iterdir())
    assert len({path.name.lower() for path in pages}) == len(read_grades(out)) == 7
    for path in [*pages, out / "report.html"]:
        assert "<script" not in path.read_text()
        for address in re.findall(r'(?:src|href)="([^"]*)"', path.read_text()):
            assert address.startswith(("#", "data:", "feedback/"))
    assert page(out, "bo").count("&lt;script&gt;") == 3  # what was seen, the answer, the comment


def test_feedback_shows_points_and_each_hint_once(out):
    html = page(out, "bo")
    assert "6 / 14 Total" in words(html) and "why 2 / 3" in words(html)
    assert "Likely mistake: added instead." in html
    assert html.count("Use <code>*</code>.") == html.count("data:image/svg+xml") == 1


def test_feedback_keeps_the_staffs_secrets(out):
    for path in (out / "feedback").iterdir():
        for secret in (MODEL_ANSWER[-10:], "hidden_input", *(item.text for item in RUBRIC)):
            assert secret not in path.read_text()


def test_what_is_not_graded_or_marked_never_reads_as_zero(out):
    assert "not marked yet" in page(out, "ada") and "Total" not in words(page(out, "ada"))
    assert "is cut short. This is not a zero." in words(page(out, MARKUP))


def test_feedback_takes_a_late_penalty(out):
    with open_gradebook(out) as book:
        html = render_feedback(read_outline(book), by_student(book)["bo"], ["1 day late."], 5.4)
    assert "5.4 / 14 Total" in words(html) and "1 day late." in html


def test_the_report_names_mistakes_pass_rates_and_who_needs_a_person(out):
    report = words((out / "report.html").read_text())
    assert "double added instead Use * . 2 (33%)" in report
    assert "double 33% 1.6 / 4 triple 100% 4 / 4" in report
    attention = report.partition("Who needs attention")[2].partition("Everyone")[0]
    assert "is cut short" in attention and "KeyError: hidden_input" in attention
    assert "=1+1 graded No written answer was found" in attention
    assert "ada" not in attention


def test_a_class_in_which_nobody_could_be_graded_has_a_report(tmp_path):
    with open_gradebook(tmp_path, create=True) as book:
        enter(book, Submission("ada", status="empty", notes=("The file is empty.",)))
        write_reports(book)
    assert "ada empty The file is empty." in words((tmp_path / "report.html").read_text())
