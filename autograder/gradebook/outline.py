"""The gradebook's own copy of the homework: exercises, questions and rubric."""

from dataclasses import dataclass
from difflib import get_close_matches

from autograder.course import model
from autograder.errors import UserError
from autograder.gradebook.store import Gradebook

RUBRIC_CHANGED = "the rubric changed after it was marked"


@dataclass(frozen=True)
class Item:
    id: int
    text: str
    points: float
    course_points: float


@dataclass(frozen=True)
class Question:
    name: str
    prompt: str
    model_answer: str
    items: tuple[Item, ...]

    @property
    def points(self) -> float:
        return round(sum(item.points for item in self.items), 2)


@dataclass(frozen=True)
class Outline:
    name: str
    title: str
    release: str
    checks: str
    exercises: dict[str, float]  # the possible points, in the notebook's order
    questions: dict[str, Question]

    @property
    def code_points(self) -> float:
        return round(sum(self.exercises.values()), 2)

    @property
    def points(self) -> float:
        return round(self.code_points + sum(each.points for each in self.questions.values()), 2)


def read_outline(book: Gradebook) -> Outline:
    with book.transaction(write=False):
        name, title, release, checks = book.row("SELECT name, title, release, checks FROM homework")
        exercises = book.rows("SELECT name, points FROM exercises ORDER BY position")
        questions = book.rows("SELECT name, prompt, model_answer FROM questions ORDER BY position")
        return Outline(
            name,
            title,
            release,
            checks,
            {row["name"]: row["points"] for row in exercises},
            {key: Question(key, text, best, _items(book, key)) for key, text, best in questions},
        )


def _items(book: Gradebook, question: str) -> tuple[Item, ...]:
    rows = book.rows(
        """SELECT id, text, coalesce(edited_points, course_points), course_points FROM items
        WHERE question = ? AND position IS NOT NULL ORDER BY position""",
        question,
    )
    return tuple(Item(*row) for row in rows)


def save_outline(book: Gradebook, homework: model.Homework, release: str, checks: str) -> None:
    with book.transaction():
        if (held := book.row("SELECT name FROM homework")) and held["name"] != homework.name:
            raise UserError(
                f"{book.folder} holds the grades of {held['name']}. "
                f"Give {homework.name} a folder of its own with --out."
            )
        for table in ("homework", "exercises", "questions"):
            book.run(f"DELETE FROM {table}")
        heading = (homework.name, homework.title, release, checks)
        book.run("INSERT INTO homework VALUES (?, ?, ?, ?)", *heading)
        for position, each in enumerate(homework.exercises):
            book.run("INSERT INTO exercises VALUES (?, ?, ?)", each.name, position, each.points)
        for position, question in enumerate(homework.questions):
            fields = (question.name, position, question.prompt, question.model_answer)
            book.run("INSERT INTO questions VALUES (?, ?, ?, ?)", *fields)
            _save_rubric(book, question)


def _save_rubric(book: Gradebook, question: model.Question) -> None:
    """An item that was moved or lightly reworded keeps its ticks and its edited points."""
    unclaimed = list(_items(book, question.name))
    wanted = [item.text for item in question.rubric]
    book.run("UPDATE items SET position = NULL WHERE question = ?", question.name)
    added = False
    for position, item in enumerate(question.rubric):
        texts = [old.text for old in unclaimed if old.text == item.text or old.text not in wanted]
        match = get_close_matches(item.text, texts, n=1, cutoff=0.85)
        old = next((old for old in unclaimed if old.text in match), None)
        if old:
            unclaimed.remove(old)
        added |= not old
        book.run(
            """INSERT INTO items (id, question, position, text, course_points)
            VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET position = excluded.position, text = excluded.text,
                course_points = excluded.course_points""",
            *(old.id if old else None, question.name, position, item.text, item.points),
        )
    if added or unclaimed:
        book.run(
            "UPDATE answers SET stale = ? WHERE question = ? AND marked AND stale = ''",
            *(RUBRIC_CHANGED, question.name),
        )
