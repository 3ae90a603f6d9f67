"""The schemas of the course's TOML files."""

import tomllib
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autograder.errors import UserError

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Limits(Table):
    cpu_seconds: Positive = 10  # for all the checks of one exercise
    statement_seconds: Positive = 20  # for one top-level statement of the notebook
    memory_mb: Annotated[int, Field(ge=128)] = 1024
    processes: Annotated[int, Field(ge=4)] = 16
    file_mb: Annotated[int, Field(ge=1)] = 128


class HomeworkTable(Table):
    title: str
    topics: Annotated[list[Name], Field(min_length=1)]
    hand_out: list[Name] = []


class TopicTable(Table):
    builds_on: list[Name] = []
    data: list[Name] = []


class ExerciseTable(Table):
    points: Positive | None = None
    cpu_seconds: Positive | None = None
    capstone: bool = False
    statistical: bool = False
    threshold: float | None = None
    calibrated_on: str = ""


class CourseFile(Table):
    limits: Limits = Limits()
    homeworks: Annotated[dict[Name, HomeworkTable], Field(min_length=1)]
    topics: dict[Name, TopicTable] = {}
    exercises: dict[str, ExerciseTable] = {}


class SecretFile(Table):
    seed: str | int


class RubricItem(Table):
    text: str
    points: Positive


class Rubric(Table):
    answer: str
    items: Annotated[list[RubricItem], Field(min_length=1)]


class RubricFile(Table):
    questions: dict[Name, Rubric] = {}


Schema = TypeVar("Schema", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} is missing. Create it; docs/authoring.md shows how.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: Path, schema: type[Schema]) -> Schema:
    try:
        return schema.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    except ValidationError as error:
        fixes = {
            "extra_forbidden": "there is no such setting; correct its spelling or remove it",
            "missing": "this setting is required; add it",
        }
        problems = [
            f"{'.'.join(map(str, problem['loc']))}: {fixes.get(problem['type'], problem['msg'])}"
            for problem in error.errors()
        ]
        raise UserError(f"{path}: " + "; ".join(problems) + ".") from None
