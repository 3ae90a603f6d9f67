"""Where each LMS's export keeps its students, its grade columns and their points possible."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.export.sheet import Row, Sheet, heading, read_number

PARTICIPANT = re.compile(r"[^\d,;\t|]+(\d+)")
OTHER_IDS = ["SIS User ID", "SIS Login ID", "Integration ID", "Student ID", "OrgDefinedId"]
OTHER_IDS += ["Username", "Email", "Email address", "ID number"]


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    possible: str  # as written; empty if the file does not say


@dataclass(frozen=True)
class Person:
    row: Row
    name: str
    key: str  # what this LMS's download knows them by
    ids: tuple[str, ...]
    submitted: str = ""


Contents = tuple[list[Column], list[Person]]


def _has(row: Row, *titles: str) -> bool:
    return set(map(heading, titles)) <= set(map(heading, row.cells))


def _people(sheet: Sheet, rows: list[Row], keys: list[int], names: list[int]) -> list[Person]:
    ids = keys + sheet.columns(*OTHER_IDS)
    return [
        Person(
            row,
            " ".join(row[column] for column in names).strip(),
            row[keys[0]],
            tuple(row[column] for column in ids),
        )
        for row in rows
        if any(row[column] for column in ids)
    ]


def _titled(sheet: Sheet, pattern: str) -> list[tuple[int, re.Match[str]]]:
    matches = (re.fullmatch(pattern, cell.strip(), re.I | re.S) for cell in sheet.header.cells)
    return [(index, match) for index, match in enumerate(matches) if match]


def _is_canvas(row: Row, below: Row) -> bool:
    return _has(row, "ID") and (_has(row, "Student") or _has(row, "LastName", "FirstName"))


def _canvas(sheet: Sheet) -> Contents:
    names = sheet.columns("Student") or sheet.columns("FirstName") + sheet.columns("LastName")
    possible = next((row for row in sheet.rows if _has(row, "Points Possible")), Row(0, (), ""))
    columns = [
        Column(index, match[1], possible[index]) for index, match in _titled(sheet, r"(.*) \(\d+\)")
    ]
    return columns, _people(sheet, list(sheet.rows), sheet.columns("ID"), names)


def _is_brightspace(row: Row, below: Row) -> bool:
    return _has(row, "End-of-Line Indicator")


def _brightspace(sheet: Sheet) -> Contents:
    keys = sheet.columns("OrgDefinedId", "Username")
    if not keys:
        raise UserError(
            f"{sheet.path} has no OrgDefinedId or Username. Export it with a key field."
        )
    pattern = r"(.*) Points Grade(?: *<(?:.*?Max.?Points: *([\d.,]+))?.*)?"
    columns = [Column(index, match[1], match[2] or "") for index, match in _titled(sheet, pattern)]
    names = sheet.columns("First Name") + sheet.columns("Last Name")
    return columns, _people(sheet, list(sheet.rows), keys, names)


BLACKBOARD_COLUMN = r"(.*?) *(?:\[[^\[\]]*?: *([\d.,]*)([^\[\]]*)\] *)?\|\d+"
NOT_POINTS = ("text", "letter", "percentage", "completeincomplete")


def _is_blackboard(row: Row, below: Row) -> bool:
    return len(row.cells) > 1 and any(re.search(r"[\] ]\|\d+\s*$", cell) for cell in row.cells)


def _blackboard(sheet: Sheet) -> Contents:
    """In a translated file, the first three columns are last name, first name and username."""
    columns = [
        Column(index, match[1], match[2] or "")
        for index, match in _titled(sheet, BLACKBOARD_COLUMN)
        # Calculated columns read "up to 100".
        if match[2] != "" and heading(match[3] or "") not in NOT_POINTS
    ]
    keys, names = (
        sheet.columns("Username"),
        sheet.columns("First Name") + sheet.columns("Last Name"),
    )
    return columns, _people(sheet, list(sheet.rows), keys or [2], names if keys else [1, 0])


def _is_moodle(row: Row, below: Row) -> bool:
    translated = PARTICIPANT.fullmatch(below[0]) and all(map(str.strip, row.cells[:6]))
    return _has(row, "Identifier", "Grade") or bool(translated and len(row.cells) >= 6)


def _moodle(sheet: Sheet) -> Contents:
    """A translated worksheet is read by its order: grade, maximum grade, time of submission."""
    key = (sheet.columns("Identifier") or [0])[0]
    rows = [row for row in sheet.rows if PARTICIPANT.fullmatch(row[key])]
    values = [{row[index] for row in rows} for index in range(len(sheet.header.cells))]
    if grades := sheet.columns("Identifier") and sheet.columns("Grade"):
        maxima, times = sheet.columns("Maximum grade"), sheet.columns("Last modified (submission)")
        if sheet.columns("Scale"):
            raise UserError(f"{sheet.path}: the assignment uses a scale. Set it to use points.")
    else:
        maxima = [index for index, cells in enumerate(values) if _is_one_number(cells)][-1:]
        grades = [
            index - 1 for index in maxima if index > 2 and _all(values[index - 1], r"[\d.,]*")
        ]
        if not grades:
            raise UserError(f"{sheet.path} is not a known export. {EXPECTED}")
        after = range(maxima[0] + 1, len(values))
        times = [index for index in after if _all(values[index], r"-|.*\d{4}.*\d[:.h]\d\d.*")]
    possible = max(values[maxima[0]], default="") if maxima else ""
    name = (sheet.columns("Full name") or [1])[0]
    ids = sheet.columns(*OTHER_IDS) or list(range(2, grades[0] - 1))
    people = [
        Person(
            row,
            row[name],
            re.sub(r"\D", "", row[key]),
            (row[key], *(row[column] for column in ids)),
            row[times[0]].strip("-") if times else "",
        )
        for row in rows
    ]
    return [Column(grades[0], sheet.header[grades[0]], possible)], people


def _is_one_number(cells: set[str]) -> bool:
    return len(cells) == 1 and bool(read_number(min(cells)))


def _all(cells: set[str], pattern: str) -> bool:
    return all(re.fullmatch(pattern, cell) for cell in cells)


FORMATS: dict[str, tuple[Callable[[Row, Row], bool], Callable[[Sheet], Contents]]] = {
    "brightspace": (_is_brightspace, _brightspace),
    "canvas": (_is_canvas, _canvas),
    "blackboard": (_is_blackboard, _blackboard),
    "moodle": (_is_moodle, _moodle),
}
EXPECTED = (
    "Give the gradebook export of Canvas, Brightspace or Blackboard, or Moodle's grading "
    "worksheet, with its header unchanged."
)
