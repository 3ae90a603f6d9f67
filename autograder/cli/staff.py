"""Commands for course staff."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseFolder

app = typer.Typer()


@app.command()
def release(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("dist"),
    course: CourseFolder = None,
) -> None:
    """Write the student handouts, the solved notebooks and a package for each platform."""
    from autograder.course.load import load_course
    from autograder.release import write_release

    write_release(load_course(course), out)
    print(f"Hand out what is in {out / 'student'}. Keep {out / 'staff'} to yourselves.")
