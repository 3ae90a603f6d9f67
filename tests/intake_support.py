"""A small made-up homework, and ways to hand it in."""

import io
import json
import zipfile
from pathlib import Path

from autograder.course.config import Limits, RubricItem
from autograder.course.handout import filled_in, handout
from autograder.course.model import Exercise, Homework, LessonCell, Question, Topic
from autograder.course.notebook import to_notebook
from autograder.intake import read_submissions


def make_homework(name, exercises, questions):
    cells = [LessonCell("given", "import math")]
    made, asked = [], []
    for exercise, question in zip(exercises, questions, strict=True):
        head = f'def {exercise}(x):\n    """Work on x.\n\n    Return it.\n    """\n'
        stub, body = head + "    raise NotImplementedError", head + "    y = x\n\n    return y"
        prompt = f"What does the plot of {exercise} show?\n\nTwo sentences are enough."
        cells += [
            LessonCell(
                "text", f"## About {exercise}\n\nThis lesson explains {exercise} at length."
            ),
            LessonCell("exercise", stub, exercise),
            LessonCell("demo", f"plot({exercise})"),
            LessonCell("question", prompt, question),
        ]
        made.append(
            Exercise(exercise, "t", stub, body, "", "", "", 4, 2, 1, False, False, None, "")
        )
        rubric = (RubricItem(text="Says why", points=1),)
        asked.append(Question(question, "t", prompt, f"My view of {question}.", rubric))
    topic = Topic("t", tuple(cells), tuple(made), tuple(asked), (), ())
    return Homework(name, f"Homework {name}", (topic,), (), Limits(), Path(), "")


HW = make_homework("hw1", ["double", "halve"], ["gap", "gap_size"])
OTHER = make_homework("hw2", ["ridge", "lasso"], ["zeros", "decay"])


def document(cells=None, mark=""):
    """A solved notebook. `mark` makes its code differ from every other's."""
    cells = filled_in(HW) if cells is None else cells
    extra = [LessonCell("given", f"mark = {mark!r}")] if mark else []
    return to_notebook([*cells, *extra], "hw1", "v1")


def notebook(cells=None, mark=""):
    return json.dumps(document(cells, mark), indent=1).encode()


SOLVED = notebook()
BLANK = notebook(handout(HW))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def encrypted(archive):
    """The zip, with the flag that a password sets on each member."""
    data, start = bytearray(archive), 0
    while (start := data.find(b"PK\1\2", start) + 1) > 0:
        data[start + 7] |= 1
    return bytes(data)


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o120777 << 16
    return member


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read(path):
    return {each.student: each for each in read_submissions(path, HW, [HW, OTHER])}


def code_of(submission):
    return "\n".join(cell.source for cell in submission.program.cells)
