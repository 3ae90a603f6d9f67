"""Where the homework's files are, and what the release says about it."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HOME = Path(__file__).resolve().parents[1]
# Beside reglab in a release; one folder further up in the staff's copy of the course.
DATA = HOME / "data" if (HOME / "reglab/homework.json").exists() else HOME.parent / "data"


@dataclass(frozen=True)
class Exercise:
    name: str
    topic: str
    tests: str
    points: float
    public_points: float
    cpu_seconds: float
    threshold: float | None

    @property
    def unchecked(self) -> str:
        if not self.public_points:
            return (
                f"This is practice. All {self.points:g} points stay unchecked until grading runs "
                "the same checks on other data."
            )
        return (
            f"The public checks leave {round(self.points - self.public_points, 1):g} of "
            f"{self.points:g} points unchecked: grading tries the same rules on other inputs."
        )

    def public_tests(self) -> str:
        return (HOME / self.tests).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Homework:
    name: str
    version: str
    exercises: dict[str, Exercise]
    questions: dict[str, str]  # name: the label that opens its answer cell
    placeholder: str


@cache
def homework() -> Homework:
    fields = json.loads((HOME / "reglab/homework.json").read_text(encoding="utf-8"))
    exercises = {entry["name"]: Exercise(**entry) for entry in fields["exercises"]}
    return Homework(**{**fields, "exercises": exercises})
