"""The LMS's gradebook export: its students, and the column to fill in."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.export.formats import EXPECTED, FORMATS, Column, Person
from autograder.export.sheet import Row, Sheet, heading, read_number, read_sheet, with_column
from autograder.gradebook import Outline


@dataclass(frozen=True)
class Roster:
    lms: str
    sheet: Sheet
    people: list[Person]
    column: Column
    possible: float | None  # None when the column has no points possible


def read_roster(path: Path, outline: Outline, wanted: str | None) -> Roster:
    def system(row: Row, below: Row) -> str:
        return next((lms for lms, (fits, _) in FORMATS.items() if fits(row, below)), "")

    sheet = read_sheet(path, lambda row, below: bool(system(row, below)), EXPECTED)
    if not sheet.rows:
        raise UserError(f"{path} has a header but no students. Export it again.")
    lms = system(sheet.header, sheet.rows[0])
    columns, people = FORMATS[lms][1](sheet)
    if not columns:
        raise UserError(
            f"{path} has no column that takes points. Make one in {lms.title()}, and export again."
        )
    column = columns[0] if lms == "moodle" else _choose(sheet, columns, people, outline, wanted)
    possible = read_number(column.possible)
    if column.possible and possible is None:
        raise UserError(
            f"{path}: the points possible of {column.title!r} read {column.possible!r}. "
            "Write them as a plain number, such as 100."
        )
    return Roster(lms, sheet, people, column, possible or None)


def _words(title: str) -> str:
    """The same for "Homework 01" and "hw1", with a space around each word."""
    title = re.sub(r"home ?work", "hw", title.casefold())
    return f" {' '.join(word.lstrip('0') for word in re.findall(r'[0-9]+|[a-z]+', title))} "


def _choose(
    sheet: Sheet, columns: list[Column], people: list[Person], outline: Outline, wanted: str | None
) -> Column:
    """Filling in the wrong column would overwrite other grades, so any doubt is a question."""
    if wanted:
        found = [each for each in columns if sheet.header[each.index] == wanted.strip()]
        found = found or [each for each in columns if heading(each.title) == heading(wanted)]
    else:
        own = (_words(outline.name), _words(outline.title))
        found = [each for each in columns if _words(each.title) in own]
        found = found or [each for each in columns if own[0] in _words(each.title)]
        unused = not any(read_number(person.row[columns[0].index]) for person in people)
        if not found and len(columns) == 1 and unused and not re.search(r"\d", columns[0].title):
            found = columns
    if len(found) != 1:
        titles = [each.title for each in found or columns]
        if len(set(titles)) < len(titles):
            titles = [sheet.header[each.index] for each in found or columns]
        raise UserError(
            f"{sheet.path}: {'several columns fit' if found else 'no column fits'} "
            f"{wanted or outline.name!r}. Give --column one of: {', '.join(map(repr, titles))}."
        )
    return found[0]


def fill_in(roster: Roster, grades: dict[int, float]) -> bytes:
    """`grades` is by line of the file."""
    mark = _decimal_mark(roster)
    values = {
        line: f"{grade:.2f}".rstrip("0").rstrip(".").replace(".", mark)
        for line, grade in grades.items()
    }
    return with_column(roster.sheet, roster.column.index, values)


def _decimal_mark(roster: Roster) -> str:
    """That of the file's own numbers. Without any, semicolons go with decimal commas."""
    cells = [cell for row in roster.sheet.rows[:100] for cell in row.cells[roster.column.index :]]
    numbers = (re.fullmatch(r" *[\d.,]*\d([.,])\d+ *", cell) for cell in cells)
    marks = Counter(number[1] for number in numbers if number)
    marks.update(re.findall(r"[.,](?=\d+$)", roster.column.possible) if not marks else [])
    return marks.most_common(1)[0][0] if marks else "," if roster.sheet.separator == ";" else "."
