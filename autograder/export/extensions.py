"""The staff's list of extensions, and of times that the download lacks."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from difflib import get_close_matches
from pathlib import Path

from autograder.errors import UserError
from autograder.export.formats import OTHER_IDS
from autograder.export.late import Extension, Policy
from autograder.export.people import Directory, id_key
from autograder.export.sheet import Row, Sheet, heading, read_number, read_sheet
from autograder.export.times import read_deadline, read_duration, read_time

STUDENT = ("student", "name", "full name", "student name", "id", "login", "identifier", *OTHER_IDS)
DUE = ("due", "due date", "new due", "new due date", "deadline", "new deadline", "until")
DAYS = ("days", "extra days", "extension", "extension days")
SUBMITTED = ("submitted", "submitted at", "handed in")
DAYS_LATE = ("days late", "late days")
WAIVED = ("waived", "waive", "exempt", "excused")
EXPECTED = "It needs a `student` column, and one of `due`, `days`, `submitted` or `days late`."
YEAR = timedelta(days=366)


def read_extensions(path: Path, policy: Policy, people: Directory) -> dict[str, Extension]:
    """By the label that `people` has for each student."""
    sheet = read_sheet(path, _is_header, EXPECTED)
    found: dict[str, Extension] = {}
    for row in sheet.rows:
        if row.cells == sheet.header.cells or row[0].startswith("# "):
            continue
        student, extension = _student(sheet, row, people), _extension(sheet, row, policy)
        if found.setdefault(student, extension) != extension:
            raise UserError(
                f"{sheet.where(row)}: {student} has an earlier, different line. Keep one."
            )
    return found


def _is_header(row: Row, below: Row) -> bool:
    cells = set(map(heading, row.cells))
    groups = (STUDENT, DUE + DAYS + SUBMITTED + DAYS_LATE)
    return all(cells & set(map(heading, titles)) for titles in groups)


def _student(sheet: Sheet, row: Row, people: Directory) -> str:
    """A misspelt name must not cost someone their extension, so it stops the export."""
    given = [row[column] for column in sheet.columns(*STUDENT) if row[column]]
    readings = [
        found for each in given if (found := people.with_id(each) or people.with_name(each))
    ]
    who = " / ".join(given)
    if not given:
        raise UserError(f"{sheet.where(row)} names no student. Fill it in or remove it.")
    if not readings:
        close = get_close_matches(id_key(who), people.ids, n=1)
        fix = f"Did you mean {close[0]}?" if close else "Use the id in grades.csv."
        raise UserError(
            f"{sheet.where(row)}: no student is known as {who!r}. {fix} "
            "If they have handed nothing in, remove the line or give the LMS's CSV too."
        )
    if len(agreed := set.intersection(*readings)) != 1:
        choices = " or ".join(sorted(set.union(*readings)))
        raise UserError(f"{sheet.where(row)}: {who!r} may be {choices}. Use the id in grades.csv.")
    return agreed.pop()


def _extension(sheet: Sheet, row: Row, policy: Policy) -> Extension:
    where, zone = sheet.where(row), policy.due.tzinfo

    def cell(titles: tuple[str, ...]) -> str:
        values = {row[column] for column in sheet.columns(*titles)} - {"", "-", "n/a", "N/A"}
        if len(values) > 1:
            raise UserError(f"{where} gives both {' and '.join(sorted(values))}. Keep one.")
        return values.pop() if values else ""

    extension = Extension()
    if (text := cell(DUE + DAYS)).casefold() in WAIVED:
        extension = Extension(waived=True)
    elif text:
        extension = Extension(_new_due(text, where, policy, may_be_days=text == cell(DAYS)))
    if text := cell(SUBMITTED):
        time = read_time(text, where, zone)
        time = time if time.tzinfo else time.replace(tzinfo=zone)
        extension = replace(extension, submitted=_near(time, text, where, policy))
    if text := cell(DAYS_LATE):
        days = read_number(text)
        if days is None or not days.is_integer():
            raise UserError(f"{where}: `days late` is {text!r}. Give a whole number.")
        if extension != Extension():
            raise UserError(f"{where}: `days late` is final, so leave the line's other values out.")
        extension = Extension(days_late=int(days))
    if extension == Extension():
        raise UserError(
            f"{where} names a student but gives no date or days. Fill it in or remove it."
        )
    return extension


def _new_due(text: str, where: str, policy: Policy, may_be_days: bool) -> datetime:
    if may_be_days and not re.search(r"\d{4}|\d[/-]\w+[/-]\d|\d\.\d+\.\d", text):
        length = text.removeprefix("+")
        due = policy.due + read_duration(length + "d" * length[-1:].isdigit(), where)
    else:
        due = read_deadline(text, where, policy.due.tzinfo)
    if due < policy.due:
        raise UserError(f"{where}: {text!r} is before --due, so it is no extension. Correct it.")
    return _near(due, text, where, policy)


def _near(time: datetime, text: str, where: str, policy: Policy) -> datetime:
    if abs(time - policy.due) > YEAR:
        raise UserError(f"{where}: {text!r} is more than a year from --due. Correct it.")
    return time
