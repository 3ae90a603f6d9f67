"""The command that takes grades back to the LMS."""

from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer()


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of `grade`.")],
    lms_file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[CSV]",
            help="The gradebook exported from Canvas, Brightspace or Blackboard, "
            "or Moodle's grading worksheet.",
        ),
    ] = None,
    column: Annotated[
        str | None, _option("TITLE", "The column to fill in. Default: the homework's.")
    ] = None,
    match: Annotated[
        list[str] | None, _option("STUDENT=ID", "Say whose row a submission is. May be repeated.")
    ] = None,
    due: Annotated[str | None, _option("TIME", 'Such as "2026-09-24 23:59".')] = None,
    zone: Annotated[str | None, _option("NAME", "Of --due, such as America/New_York.")] = None,
    per_day: Annotated[
        str | None, _option("PERCENT", "What each late day costs, of the points earned.")
    ] = None,
    grace: Annotated[str | None, _option("LENGTH", "Such as 15m or 2h. Default: none.")] = None,
    download_zone: Annotated[
        str | None, _option("NAME", "The zone of the LMS's times, where they name none.")
    ] = None,
    extensions: Annotated[
        Path | None,
        _option("FILE", "A CSV with `student` and one of `due`, `days`, `submitted`, `days late`."),
    ] = None,
) -> None:
    """Write final grades and feedback to DIR/export, and fill in the LMS's CSV."""
    from autograder.export import export_grades
    from autograder.export.late import read_policy

    policy = read_policy(due, zone, per_day, grace, download_zone)
    print("\n".join(export_grades(folder, lms_file, column, policy, extensions, match or ())))
