"""What a person enters. A change touches one field, so two markers at once lose nothing."""

from collections.abc import Collection

from autograder.errors import UserError
from autograder.gradebook.outline import read_outline
from autograder.gradebook.store import Gradebook

MOST_POINTS = 1000


def mark_answer(
    book: Gradebook, student: str, question: str, met: Collection[int], comment: str = ""
) -> None:
    """Mark a student's answer, and all like it. `met` holds rubric positions, counted from 0."""
    with book.transaction():
        if not (answer := answer_of(book, student, question)):
            raise UserError(f"{student} has no answer to {question} that could be marked.")
        for position, item in enumerate(read_outline(book).questions[question].items):
            tick(book, answer, item.id, position in met)
        book.run("UPDATE answers SET comment = ? WHERE id = ?", comment, answer)


def answer_of(book: Gradebook, student: str, question: str) -> str:
    """The id of a student's answer; empty if it is blank."""
    sql = "SELECT answer FROM written WHERE student = ? AND question = ?"
    found = book.row(sql, student, question)
    return found["answer"] if found else ""


def tick(book: Gradebook, answer: str, item: int, met: bool) -> None:
    with book.transaction():
        sql = "SELECT 1 FROM answers a JOIN items i USING (question) WHERE a.id = ? AND i.id = ?"
        if not book.row(sql, answer, item):
            raise UserError("That rubric item does not belong to this answer. Reload the page.")
        book.run("DELETE FROM ticks WHERE answer = ? AND item = ?", answer, item)
        if met:
            book.run("INSERT INTO ticks VALUES (?, ?)", answer, item)
        confirm(book, answer)


def confirm(book: Gradebook, answer: str) -> None:
    """The ticks as they stand, even none, are the mark."""
    with book.transaction():
        book.run("UPDATE answers SET marked = 1, stale = '' WHERE id = ?", answer)
        dropped = "SELECT id FROM items WHERE position IS NULL"
        book.run(f"DELETE FROM ticks WHERE answer = ? AND item IN ({dropped})", answer)


def set_comment(book: Gradebook, answer: str, comment: str, replaces: str) -> None:
    """If someone else has changed the comment since it read `replaces`, both are kept."""
    with book.transaction():
        held = book.row("SELECT comment FROM answers WHERE id = ?", answer)["comment"]
        if held and held != replaces and held not in comment:
            comment = f"{held}\n{comment}"
        book.run("UPDATE answers SET comment = ? WHERE id = ?", comment, answer)


def set_item_points(book: Gradebook, item: int, points: float) -> None:
    """Scores are worked out from ticks whenever they are read, so this rescores everyone."""
    if not 0 <= points <= MOST_POINTS:
        raise UserError(f"A rubric item is worth from 0 to {MOST_POINTS} points.")
    sql = "UPDATE items SET edited_points = nullif(?, course_points) WHERE id = ?"
    if not book.run(sql, round(points, 2), item).rowcount:
        raise UserError("There is no such rubric item. Reload the page.")


def override(book: Gradebook, student: str, part: str, points: float | None, reason: str) -> None:
    """Set a student's score for one exercise or question. None removes the override."""
    with book.transaction():
        outline = read_outline(book)
        possible = outline.exercises | {q.name: q.points for q in outline.questions.values()}
        held = book.row("SELECT program FROM students WHERE student = ?", student)
        if not held or part not in possible:
            raise UserError(f"The gradebook has no score of {student!r} for {part!r}.")
        if points is None:
            book.run("DELETE FROM overrides WHERE student = ? AND part = ?", student, part)
            return
        if not 0 <= points <= possible[part]:
            raise UserError(f"{part} is worth from 0 to {possible[part]:g} points.")
        if not reason.strip():
            raise UserError("An override needs a reason. The student will read it.")
        work = held["program"] if part in outline.exercises else answer_of(book, student, part)
        fields = (student, part, round(points, 2), reason.strip(), work)
        book.run("INSERT OR REPLACE INTO overrides VALUES (?, ?, ?, ?, ?)", *fields)
