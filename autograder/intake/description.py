"""What intake knows about a homework. It holds nothing that students have not seen."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from autograder.course.handout import handout
from autograder.course.model import Homework, LessonCell


@dataclass(frozen=True)
class Names:
    """The names by which a homework is recognized."""

    homework: str
    exercises: tuple[str, ...]
    questions: tuple[str, ...]


@dataclass(frozen=True)
class Description:
    names: Names
    handout: tuple[LessonCell, ...]
    others: tuple[Names, ...] = ()

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Description":
        def names(entry: dict[str, Any]) -> Names:
            return Names(entry["homework"], tuple(entry["exercises"]), tuple(entry["questions"]))

        fields = json.loads(text)
        cells = tuple(LessonCell(**cell) for cell in fields["handout"])
        return Description(names(fields["names"]), cells, tuple(map(names, fields["others"])))


def describe(homework: Homework, others: Sequence[Homework] = ()) -> Description:
    rivals = tuple(_names(other) for other in others if other.name != homework.name)
    return Description(_names(homework), tuple(handout(homework)), rivals)


def _names(homework: Homework) -> Names:
    return Names(
        homework.name,
        tuple(exercise.name for exercise in homework.exercises),
        tuple(question.name for question in homework.questions),
    )
