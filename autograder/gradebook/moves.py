"""Who moved between one finished run and the next, and why."""

import json
import sqlite3
from dataclasses import astuple, dataclass
from datetime import UTC, datetime

from autograder.gradebook.outline import read_outline
from autograder.gradebook.standing import GRADED, Standing, standings
from autograder.gradebook.store import Gradebook


@dataclass(frozen=True)
class Move:
    student: str
    was: str  # the points that the checks gave, or a status
    now: str
    reason: str


def record_moves(book: Gradebook) -> list[Move]:
    """Compare with the last finished run, so that an interrupted one hides no move."""
    checks, moves = read_outline(book).checks, []
    run_at = datetime.now(UTC).isoformat()
    with book.transaction():
        for standing in standings(book):
            if standing.outdated:
                continue
            points = {each.name: each.result.points for each in standing.exercises if each.result}
            old = book.row("SELECT * FROM reported WHERE student = ?", standing.student)
            if old and (old["status"], json.loads(old["points"])) != (standing.status, points):
                moves.append(_move(old, standing, points, checks))
                book.run("INSERT INTO moves VALUES (?, ?, ?, ?, ?)", run_at, *astuple(moves[-1]))
            fields = (standing.status, json.dumps(points), standing.program, checks)
            book.run("REPLACE INTO reported VALUES (?, ?, ?, ?, ?)", standing.student, *fields)
    return moves


def latest_moves(book: Gradebook) -> list[Move]:
    """Those of the last run in which anyone moved."""
    sql = (
        "SELECT student, was, now, reason FROM moves WHERE run_at = (SELECT max(run_at) FROM moves)"
    )
    return [Move(*row) for row in book.rows(sql)]


def _move(old: sqlite3.Row, standing: Standing, points: dict[str, float], checks: str) -> Move:
    before = json.loads(old["points"])
    causes = {
        "a new submission": old["program"] != standing.program,
        "the checks changed": old["checks"] != checks,
    }
    reason = " and ".join(cause for cause, holds in causes.items() if holds) or "graded again"
    if before and points:
        changes = [
            f"{name} {before.get(name, 0):g} → {points.get(name, 0):g}"
            for name in points | before
            if before.get(name) != points.get(name)
        ]
        reason += f": {', '.join(changes)}"
    was, now = _summary(old["status"], before), _summary(standing.status, points)
    return Move(standing.student, was, now, reason)


def _summary(status: str, points: dict[str, float]) -> str:
    return f"{round(sum(points.values()), 2):g}" if status == GRADED and points else status
