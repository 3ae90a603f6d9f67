"""The table of final grades, and the zip of feedback."""

import csv
import io
import re
import zipfile
from typing import IO

from autograder.export.final import Final
from autograder.export.matching import Matches
from autograder.gradebook import Outline, Standing
from autograder.intake import names
from autograder.reports import render_feedback
from autograder.reports.pages import points
from autograder.reports.table import as_text

HEADER = ["student", "name", "status", "code", "written", "days_late", "late_penalty", "total"]


def grades_table(finals: list[Final], matches: Matches) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*HEADER, "note"])
    for final in finals:
        standing = final.standing
        marked = standing.graded and not standing.unmarked
        written = sum(score.points or 0 for score in standing.written) if marked else None
        numbers = [standing.code_points, written, final.late.days, final.penalty, final.total]
        person = matches.rows.get(standing.student)
        notes = [final.cause or final.late.explanation, matches.unmatched.get(standing.student, "")]
        writer.writerow(
            [
                as_text(standing.student),
                as_text(person.name if person else standing.name),
                final.status,
                *("" if number is None else points(number) for number in numbers),
                as_text(" ".join(notes).strip()),
            ]
        )
    for person in matches.missing:
        who = [as_text(person.ids[0]), as_text(person.name)]
        writer.writerow([*who, "missing", *[""] * 5, "In the LMS's file, but has no submission."])
    return text.getvalue().encode()


def pack_feedback(stream: IO[bytes], outline: Outline, finals: list[Final]) -> int:
    """Pages with a final grade, and those that tell a student why their file was not graded."""
    ready = [each for each in finals if each.total is not None or not each.standing.program]
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for final in ready:
            late = [final.late.explanation] if final.late.explanation else []
            page = render_feedback(outline, final.standing, late, final.total)
            archive.writestr(upload_name(final.standing, outline.name), page)
    return len(ready)


def upload_name(standing: Standing, homework: str) -> str:
    """An LMS hands a file to the student whose download had the same prefix."""
    page = f"{homework}-feedback.html"
    if standing.lms == "moodle":
        name = re.sub(r"[_/\\]|^[.~]+", " ", standing.name).strip()  # Moodle splits at underscores
        return f"{name}_{standing.lms_id}_assignsubmission_file_/{page}"
    for part in standing.file.split("/"):
        if standing.lms == "brightspace":
            label = names.brightspace(part) or names.brightspace(f"{part}/")
            if label and label.lms_id == standing.lms_id:
                return f"{part.removesuffix(f' - {label.file}')}/{page}"
        elif standing.lms == "canvas":
            for label in names.canvas_readings(part):
                if label.lms_id == standing.lms_id:
                    return part.removesuffix(label.file) + page
    return standing.page
