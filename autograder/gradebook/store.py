"""Open the gradebook's file, or say clearly why not."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import EngineFault, UserError

FILE_NAME = "gradebook.sqlite"
FORMAT = 1
APPLICATION_ID = 0x52474C42  # "RGLB"
BUSY_SECONDS = 60


@dataclass(frozen=True)
class Gradebook:
    folder: Path
    connection: sqlite3.Connection

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, [_storable(value) for value in values])

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self.run(sql, *values).fetchall()

    def row(self, sql: str, *values: object) -> Any:
        return next(iter(self.rows(sql, *values)), None)

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        if self.connection.in_transaction:
            yield
            return
        with self.connection:
            self.run("BEGIN IMMEDIATE" if write else "BEGIN")
            yield


def _storable(value: object) -> object:
    """File names and JSON can hold lone surrogates, which UTF-8 cannot."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def digest_of(*parts: object) -> str:
    """Part of the format: stored marks are found by it."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


@contextmanager
def open_gradebook(folder: Path, create: bool = False, check: bool = True) -> Iterator[Gradebook]:
    """`check` reads the whole file for damage, which is too slow for every web request."""
    path = folder / FILE_NAME
    if not create and not path.is_file():
        raise _not_graded(folder)
    try:
        # SQLite's default journal keeps the gradebook one file, on a network disk too.
        with closing(sqlite3.connect(path, BUSY_SECONDS, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            book = Gradebook(folder, connection)
            if create and not book.row("SELECT 1 FROM sqlite_master"):
                _create(book)
            _require_format(book, create)
            if check and book.row("PRAGMA quick_check(1)")[0] != "ok":
                raise _damaged(path)
            yield book
    except sqlite3.OperationalError as error:
        raise EngineFault(
            f"{path} could not be used: {error}. Check the disk's free space and your rights, and "
            "run the command again. All that was saved before is kept."
        ) from None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise _damaged(path) from None
        raise


def _create(book: Gradebook) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
    book.connection.executescript(f"BEGIN; {stamps}\n{schema}\nCOMMIT;")


def _require_format(book: Gradebook, create: bool) -> None:
    path = book.folder / FILE_NAME
    if not book.row("SELECT 1 FROM sqlite_master"):
        raise _not_graded(book.folder)
    if book.row("PRAGMA application_id")[0] != APPLICATION_ID:
        raise UserError(f"{path} is another program's database. Choose another folder.")
    if (found := book.row("PRAGMA user_version")[0]) > FORMAT:
        raise UserError(
            f"{path} has format {found}, and this autograder reads up to format {FORMAT}. "
            "Upgrade the autograder. The file was not changed."
        )
    if not create and not book.row("SELECT 1 FROM homework"):
        raise _not_graded(book.folder)


def _not_graded(folder: Path) -> UserError:
    return UserError(f"{folder} holds no grades. Give the --out folder of `autograder grade`.")


def _damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is damaged, and was left as it is. Restore it from a backup, or grade into a new "
        "folder. `sqlite3 gradebook.sqlite .recover` may rescue the manual marks."
    )
