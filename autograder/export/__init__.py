"""Final grades, the LMS's import file and the feedback to upload. The gradebook is only read."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import UserError
from autograder.export import summary
from autograder.export.files import grades_table, pack_feedback
from autograder.export.final import Final, final_grades
from autograder.export.late import Policy
from autograder.export.matching import Matches, match_students
from autograder.export.roster import Roster, fill_in, read_roster
from autograder.gradebook import open_gradebook, read_outline, standings
from autograder.reports.pages import count

GRADES, FEEDBACK, IMPORT = "final_grades.csv", "feedback.zip", "import.csv"


def export_grades(
    folder: Path,
    lms_file: Path | None = None,
    column: str | None = None,
    policy: Policy | None = None,
    extensions: Path | None = None,
    by_hand: Sequence[str] = (),
) -> list[str]:
    """Write `folder`/export/, and return the lines to show the grader."""
    out = folder / "export"
    _require_sense(out, lms_file, bool(column or by_hand), bool(extensions and not policy))
    with open_gradebook(folder) as book, book.transaction(write=False):
        outline, everyone = read_outline(book), list(standings(book))
    roster = read_roster(lms_file, outline, column) if lms_file else None
    matches = match_students(everyone, roster, by_hand) if roster else Matches({}, {}, [])
    finals = final_grades(everyone, matches, policy, extensions)
    lines = [*summary.describe_grades(finals, bool(policy)), *summary.describe_matches(matches)]
    out.mkdir(exist_ok=True)
    # Written aside first, so that a failure leaves the last export whole.
    with TemporaryDirectory(prefix=".partial", dir=out) as temporary:
        aside = Path(temporary)
        (aside / GRADES).write_bytes(grades_table(finals, matches))
        with (aside / FEEDBACK).open("wb") as stream:
            pages = pack_feedback(stream, outline, finals)
        written = {GRADES: "everyone, with code, written, late penalty and total"}
        written[FEEDBACK] = f"{count(pages, 'page')} to return"
        if roster:
            grades = _by_line(finals, matches, roster, outline.points)
            (aside / IMPORT).write_bytes(fill_in(roster, grades))
            lines += summary.describe_column(roster, outline.points, len(grades))
            written[IMPORT] = f"upload this to {roster.lms.title()}"
        else:
            (out / IMPORT).unlink(missing_ok=True)  # its grades may no longer be true
        for name in written:
            os.replace(aside / name, out / name)
    return [*lines, "", *(f"{out / name}: {purpose}" for name, purpose in written.items())]


def _require_sense(out: Path, lms_file: Path | None, needs_file: bool, needs_due: bool) -> None:
    if needs_file and not lms_file:
        raise UserError("--column and --match need the LMS's CSV: autograder export DIR FILE.")
    if needs_due:
        raise UserError("--extensions needs a late policy: give --due, --zone and --per-day.")
    if lms_file and lms_file.resolve() == (out / IMPORT).resolve():
        raise UserError(f"{lms_file} is what this command writes. Give the LMS's own export.")


def _by_line(
    finals: list[Final], matches: Matches, roster: Roster, possible: float
) -> dict[int, float]:
    scale = (roster.possible or possible) / possible
    return {
        person.row.line: final.total * scale
        for final in finals
        if final.total is not None and (person := matches.rows.get(final.standing.student))
    }
