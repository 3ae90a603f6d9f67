"""A CSV file as an LMS or a spreadsheet saved it, which can be written back with little changed."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from autograder.errors import UserError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
SEPARATORS = ",;\t|"
MAX_MB = 50
HEADER_WITHIN = 50  # rows
WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]
    raw: str

    def __getitem__(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Row
    rows: tuple[Row, ...]  # under the header, less the empty ones
    separator: str
    encoding: str
    bom: bool

    def columns(self, *titles: str) -> list[int]:
        wanted = set(map(heading, titles))
        return [index for index, cell in enumerate(self.header.cells) if heading(cell) in wanted]

    def where(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"


def heading(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def read_sheet(path: Path, is_header: Callable[[Row, Row], bool], expected: str) -> Sheet:
    """`is_header` is given a row and the next. The separator is the one under which it says yes."""
    if not path.is_file():
        raise UserError(f"{path} is not a file.")
    if path.stat().st_size > MAX_MB * 1_000_000:
        raise UserError(f"{path} is larger than {MAX_MB} MB. Export fewer columns.")
    data = path.read_bytes()
    if data.startswith(WORKBOOKS):
        raise UserError(f"{path} is a workbook or a zip. Save the table as CSV.")
    decoded = from_bytes(data, cp_isolation=ENCODINGS, threshold=10).best()
    if decoded is None:
        raise UserError(f"{path} is not text in a known encoding. Save it as CSV UTF-8.")
    lines = io.StringIO(str(decoded).removeprefix("\ufeff"), newline="").readlines()
    for separator in SEPARATORS:
        try:
            top = list(islice(_rows(lines, separator), HEADER_WITHIN))
            pairs = pairwise([*top, Row(0, (), "")])
            if header := next((row for row, below in pairs if is_header(row, below)), None):
                rows = tuple(_rows(lines, separator, header.line - 1))[1:]
                sheet = Sheet(path, header, rows, separator, decoded.encoding, decoded.bom)
                _require_fit(sheet)
                return sheet
        except csv.Error as error:
            raise UserError(
                f"{path} is not a CSV table, or a quote is unclosed: {error}."
            ) from None
    raise UserError(f"{path} has no header row that is known here. {expected}")


def _rows(lines: list[str], separator: str, start: int = 0) -> Iterator[Row]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    skipped = start
    for cells in reader:
        end = skipped + reader.line_num
        if "".join(cells).strip():
            yield Row(start + 1, tuple(cells), "".join(lines[start:end]))
        start = end


def _require_fit(sheet: Sheet) -> None:
    """A stray separator or quote would shift cells into other columns, or swallow other rows."""
    width = len(sheet.header.cells)
    for row in sheet.rows:
        if "".join(row.cells[width:]).strip():
            raise UserError(
                f"{sheet.where(row)} has more cells than the header. "
                f"Put quotes around any cell that holds {sheet.separator!r}."
            )
        if row.raw.count('"') % 2 and any("\n" in cell for cell in row.cells):
            raise UserError(f"{sheet.where(row)} opens a quote that is never closed.")


def with_column(sheet: Sheet, column: int, values: dict[int, str]) -> bytes:
    """The table with new values, by line, in one column. Other cells keep their very bytes."""
    separator = re.escape(sheet.separator)
    cell = rf'(?: *"(?:[^"]|"")*+")?+[^{separator}\r\n]*+'
    around = re.compile(rf"(?s)((?:{cell}{separator}){{0,{column}}})({cell})(.*)")

    def filled(row: Row) -> str:
        if row.line not in values or not (match := around.fullmatch(row.raw)):
            return row.raw
        before, old, after = match.groups()
        if short := max(column + 1 - len(row.cells), 0):
            before, old = before + old + sheet.separator * short, ""
        quote = '"' if old.startswith('"') or sheet.separator in values[row.line] else ""
        return f"{before}{quote}{values[row.line]}{quote}{after}"

    text = sheet.header.raw + "".join(map(filled, sheet.rows))
    return text.encode("utf_8_sig" if sheet.bom and sheet.encoding == "utf_8" else sheet.encoding)


def read_number(text: str) -> float | None:
    """With a decimal point or comma. None for anything else, such as 1,000, which is either."""
    text = re.sub(r"\s", "", text)
    if re.fullmatch(r"\d{1,3}(,\d{3}\.|\.\d{3},)\d+", text):
        text = re.sub("[.,]", "", text, count=1)
    elif re.fullmatch(r"[1-9][.,]\d{3}", text):
        return None
    is_number = re.fullmatch(r"\d{0,9}[.,]?\d{1,20}([Ee][+-]?0?\d)?", text)
    return float(text.replace(",", ".")) if is_number else None
