"""The plain records that pass from intake to the run, and from the run to the gradebook."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Cell:
    number: int  # position in the student's file, from 1, counting Markdown cells too
    source: str


@dataclass(frozen=True)
class Program:
    """All of a submission that is ever run."""

    cells: tuple[Cell, ...]
    helpers: dict[str, str] = field(default_factory=dict)  # relative path of a .py file: its text


@dataclass(frozen=True)
class WrittenAnswer:
    text: str  # empty when the student left it blank
    plots: tuple[bytes, ...] = ()  # the student's own saved PNGs, from the cells that lead up to it


@dataclass(frozen=True)
class Submission:
    """A student's latest attempt. Without a `program`, `status` and `notes` say why."""

    student: str  # unique in the download, and the same in the next one
    name: str = ""
    lms: str = ""  # canvas, moodle, brightspace, blackboard, gradescope, nbgrader, or empty
    lms_id: str = ""  # what that system's gradebook knows the student by
    submitted_at: datetime | None = None  # naive where the download gives no zone
    flagged_late: bool = False
    file: str = ""  # where the graded file is in the download
    program: Program | None = None
    status: str = ""  # one word
    notes: tuple[str, ...] = ()  # what was repaired, or the cause
    written: dict[str, WrittenAnswer] = field(default_factory=dict)
    release: str = ""  # the version that the notebook carries


@dataclass(frozen=True)
class Measure:
    """A number that a check held against a limit; `verify --deep` reports the margins."""

    label: str
    value: float
    limit: float
    higher_is_better: bool


@dataclass(frozen=True)
class CaseResult:
    """One test case. `seen`, `hint` and `picture` are fit for the student, hidden case or not."""

    title: str
    hidden: bool
    possible: float
    passed: bool
    seen: str = ""
    mistake: str = ""  # the likely mistake's short name
    hint: str = ""
    picture: str = ""  # an SVG document
    attempted: bool = True
    crash: str = ""  # for staff only: the judge itself raised this
    measures: tuple[Measure, ...] = ()


@dataclass(frozen=True)
class ExerciseResult:
    name: str
    cases: tuple[CaseResult, ...]

    @property
    def points(self) -> float:
        return round(sum(case.possible for case in self.cases if case.passed), 2)

    @property
    def possible(self) -> float:
        return round(sum(case.possible for case in self.cases), 2)

    @property
    def passed(self) -> bool:
        return all(case.passed for case in self.cases)

    @property
    def attempted(self) -> bool:
        return any(case.attempted for case in self.cases)


@dataclass(frozen=True)
class Result:
    """A graded program or, when `fault` is set, the reason why we could not grade it."""

    exercises: tuple[ExerciseResult, ...] = ()
    fault: str = ""

    @property
    def total(self) -> float:
        return round(sum(exercise.points for exercise in self.exercises), 2)
