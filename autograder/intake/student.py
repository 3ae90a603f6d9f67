"""A student's files in a download, before any of them is read."""

from dataclasses import dataclass
from datetime import datetime

from autograder.intake.files import File


@dataclass(frozen=True)
class Attempt:
    files: tuple[File, ...]
    time: datetime | None = None
    late: bool = False


@dataclass(frozen=True)
class Student:
    id: str
    attempts: tuple[Attempt, ...]  # oldest first
    name: str = ""
    lms: str = ""
    lms_id: str = ""
    notes: tuple[str, ...] = ()
