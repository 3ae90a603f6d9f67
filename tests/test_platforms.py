"""The real tools on one made-up class: every platform must give the same points."""

import csv
import json
import shutil
import zipfile
from types import SimpleNamespace

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.utils import determine_grade

from autograder.course.kit import read_files
from autograder.release import find_leaks
from autograder.release.shipped.grading_steps import RequirePoints
from tests import platforms
from tests.platforms import answered, partly_wrong, read, run, tagged
from tests.support import autograder, read_grades

STUDENTS = ("solved", "blank", "stripped", "colab", "awkward")
WRITTEN = "The curves part after a few epochs."


def stripped(notebook):
    """No metadata, no cell ids, and a written answer in a cell of its own."""
    below = notebook.cells.index(tagged(notebook, "answer")[0]) + 1
    notebook.cells.insert(below, nbformat.v4.new_markdown_cell(WRITTEN))
    for cell in platforms.without_experiments(notebook).cells:
        cell.metadata = {}
        del cell["id"]
    notebook.nbformat_minor = 0
    return notebook


def awkward(notebook):
    """Each of these changes would give or cost all of a cell's points under plain nbgrader."""
    first, second = tagged(notebook, "exercise")[:2]
    first.source += f"\n\ndef {first.metadata.nbgrader.grade_id[5:]}(*_): exit('<b>')"
    second.source = "import warnings; warnings.warn('loud')\n" + second.source
    second.source += "\nget_ipython().ast_node_interactivity = 'all'"
    graded = [cell for cell in notebook.cells if "reglab.hosts.nbgrader" in cell.source]
    graded[0].metadata.tags = ["otter_ignore"]
    notebook.cells.remove(graded[1])
    return notebook


@pytest.fixture(scope="module", params=["hw1", "hw2"])
def term(request, course, release, tmp_path_factory):
    """The class's notebooks, and the points that `autograder grade` gives them."""
    homework, folder = course.homework(request.param), tmp_path_factory.mktemp(request.param)
    name = homework.name
    nbgrader = shutil.copytree(release / "staff/nbgrader", folder / "nbgrader")
    run("nbgrader", "generate_assignment", name, cwd=nbgrader)

    def worked(path, turn):
        return answered(read(path), homework, partly_wrong(homework, turn))

    notebooks = {
        "solved": read(release / f"staff/{name}/solution.ipynb"),
        "blank": read(release / f"student/{name}/{name}.ipynb"),
        "stripped": stripped(worked(release / f"student/{name}/{name}.ipynb", 1)),
        "colab": worked(release / f"student/{name}-colab.ipynb", 0),
        "awkward": awkward(worked(nbgrader / f"release/{name}/{name}.ipynb", 2)),
    }
    (folder / "class").mkdir()
    files = {student: folder / f"class/{student}.ipynb" for student in STUDENTS}
    for student, notebook in notebooks.items():
        nbformat.write(notebook, files[student])
    autograder("grade", name, folder / "class", "--out", folder / "graded", "--jobs", 1)
    points = {
        student: {each.name: float(row[each.name]) for each in homework.exercises}
        for student, row in read_grades(folder / "graded").items()
    }
    return SimpleNamespace(
        homework=homework, files=files, points=points, nbgrader=nbgrader, release=release
    )


def stale_copy(term):
    """A student's own reglab, data and tests, with judges that let everything pass."""
    folder = term.release / "student" / term.homework.name
    files = read_files(folder, (path for path in folder.glob("*/**/*")))
    for path in files:
        if path.endswith("/judges.py"):
            files[path] += b"\nexpect = lambda *args, **kwargs: None\n"
    return files


def test_the_class_holds_full_marks_zero_and_three_scores_between(term):
    totals = {student: sum(points.values()) for student, points in term.points.items()}
    assert term.points["solved"] == {each.name: each.points for each in term.homework.exercises}
    assert totals["blank"] == 0
    assert all(0 < totals[student] < totals["solved"] for student in STUDENTS[2:])


@pytest.mark.parametrize("student", STUDENTS)
def test_otter_gives_the_same_points(term, student, course, tmp_path):
    submission = term.files[student]
    if student == "stripped":
        submission = tmp_path / "everything.zip"
        with zipfile.ZipFile(submission, "w") as archive:
            archive.write(term.files[student], "mine.ipynb")
            for path, content in stale_copy(term).items():
                archive.writestr(path, content)
    otter = term.release / f"staff/{term.homework.name}/otter.zip"
    run("otter", "run", "-a", otter, submission, cwd=tmp_path)
    text = (tmp_path / "results.json").read_text()
    scored = [test for test in json.loads(text)["tests"] if "score" in test]
    assert {test["name"]: round(test["score"], 2) for test in scored} == term.points[student]
    assert not find_leaks(course, {"results.json": text.encode()})
    assert "Error at line" not in text
    assert "<b>" not in text
    assert ("&lt;b&gt;" in text) == (student == "awkward")


@pytest.mark.parametrize("student", STUDENTS)
def test_gradescope_gives_the_same_points(term, student, course, tmp_path):
    archive = term.release / f"staff/{term.homework.name}/gradescope.zip"
    root = platforms.gradescope_layout(archive, term.files[student], tmp_path)
    results = platforms.run_autograder(root)
    assert platforms.gradescope_points(results) == term.points[student]
    assert results["score"] == pytest.approx(sum(term.points[student].values()))
    assert not find_leaks(course, {"results.json": json.dumps(results).encode()})
    shown = sum(test["max_score"] for test in platforms.visible(results)[1:])
    assert shown == pytest.approx(sum(each.public_points for each in term.homework.exercises))
    assert {test["visibility"] for test in results["tests"]} == {"visible", "after_published"}


@pytest.fixture(scope="module")
def autograded(term):
    name = term.homework.name
    for student, path in term.files.items():
        (term.nbgrader / f"submitted/{student}/{name}").mkdir(parents=True)
        shutil.copy(path, term.nbgrader / f"submitted/{student}/{name}/{name}.ipynb")
    for path, content in stale_copy(term).items():
        copy = term.nbgrader / f"submitted/stripped/{name}/{path}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    for step in (["autograde", name], ["generate_feedback", name], ["export"]):
        run("nbgrader", *step, cwd=term.nbgrader)
    with Gradebook(f"sqlite:///{term.nbgrader}/gradebook.db") as book:
        yield {
            student: {
                grade.name: grade
                for grade in book.find_submission_notebook(name, name, student).grades
            }
            for student in STUDENTS
        }


def test_nbgrader_gives_the_same_points(term, autograded):
    for student, points in term.points.items():
        assert {name: autograded[student][name].score for name in points} == points, student
    with (term.nbgrader / "grades.csv").open() as file:
        rows = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert rows == pytest.approx({each: sum(term.points[each].values()) for each in STUDENTS})


def test_nbgrader_leaves_written_answers_to_a_person(term, autograded):
    questions = [question.name for question in term.homework.questions]
    waiting = {
        student: [name for name in questions if grades[name].needs_manual_grade]
        for student, grades in autograded.items()
    }
    assert waiting["solved"] == questions
    assert waiting["blank"] == []
    assert waiting["stripped"] == questions[:1]


def test_nbgrader_shows_students_nothing_hidden(term, autograded, course):
    def leaks(pattern):
        files = read_files(term.nbgrader, term.nbgrader.glob(pattern))
        assert files
        return find_leaks(course, files)

    assert not leaks("release/**/*")
    assert not leaks("feedback/blank/**/*")
    # The others' pages quote their own answers, which here are the solutions.
    own_work = ("holds the solution of", "holds the model answer", "holds the rubric")
    assert any(own_work[0] in leak for leak in leaks("feedback/solved/*/*.html"))
    assert all(any(words in leak for words in own_work) for leak in leaks("feedback/**/*"))
    assert all(own_work[0] in leak for leak in leaks("feedback/colab/**/*"))


@pytest.mark.parametrize(("value", "points"), [(None, 0), ("'done'", 0), ("-1.0", 0), ("2.5", 2.5)])
def test_an_nbgrader_cell_without_a_number_gives_no_points(value, points):
    marks = {"grade": True, "solution": False, "points": 5}
    cell = nbformat.v4.new_code_cell(metadata={"nbgrader": marks})
    if value:
        cell.outputs = [nbformat.v4.new_output("execute_result", {"text/plain": value})]
    assert determine_grade(RequirePoints().preprocess_cell(cell, {}, 0)[0]) == (points, 5)


def test_nbgrader_validate_names_only_what_fails(term, tmp_path):
    name, first = term.homework.name, term.homework.exercises[0]
    folder = shutil.copytree(term.nbgrader / "release" / name, tmp_path / name)
    notebook = platforms.without_experiments(read(folder / f"{name}.ipynb"))
    blanks = {each.name: each.stub for each in term.homework.exercises if each is not first}
    nbformat.write(answered(notebook, term.homework, blanks), folder / f"{name}.ipynb")
    said = run("nbgrader", "validate", f"{name}.ipynb", cwd=folder)
    assert f"FAILED ON {len(blanks) + len(term.homework.questions)} CELL" in said
    assert f'points("{first.name}")' not in said
