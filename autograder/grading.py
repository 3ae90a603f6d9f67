"""`autograder grade`: intake, the engine, the gradebook and the reports, in that order.

Every step saves as it goes and does only what is missing, so a rerun is also the recovery.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.course.kit import release_version
from autograder.course.model import Course
from autograder.errors import UserError
from autograder.gradebook import Gradebook, Standing, open_gradebook
from autograder.gradebook.attempts import load_program, save_attempt
from autograder.gradebook.moves import Move, record_moves
from autograder.gradebook.outline import save_outline
from autograder.gradebook.results import Task, save_result, waiting_tasks
from autograder.intake import read_submissions
from autograder.records import Submission
from autograder.reports import require_own_folder, write_reports
from autograder.run.bundle import Job, make_bundle
from autograder.run.isolation import Isolation
from autograder.run.pool import Pool, open_pool

BATCH_SECONDS = 0.2


@dataclass(frozen=True)
class Summary:
    everyone: list[Standing]  # in the gradebook, from this download or an earlier one
    submissions: int  # in this download
    programs_run: int
    superseded: list[str]  # students whose attempt in the gradebook is the later one
    moves: list[Move]


def grade_submissions(
    course: Course,
    homework_name: str,
    submissions: Path,
    out: Path,
    *,
    jobs: int | None = None,
    run_all: bool = False,
    scheduler: str | None = None,
    sandbox: bool = True,
) -> Summary:
    """Add the submissions to the gradebook in `out`, grade what is new, and write the reports."""
    homework = course.homework(homework_name)
    if out.resolve() == submissions.resolve():
        raise UserError(f"{out} holds the submissions. Give --out a folder of its own.")
    others = [other for other in course.homeworks if other is not homework]
    handed_in = read_submissions(submissions, homework, others)
    bundle = make_bundle(homework)
    protected = (homework.root, submissions.resolve(), out.resolve())
    isolation = Isolation("landlock" if sandbox else "none", protected)
    with _claim(out), open_gradebook(out, create=True) as book, _progress_bar() as bar:
        save_outline(book, homework, release_version(homework), bundle.digest())
        reading = bar.track(handed_in, description="Reading")
        superseded = _take_in(book, reading, str(submissions.resolve()), run_all)
        tasks = waiting_tasks(book)
        # Opened even with nothing to do, since that clears what a killed run left behind.
        with open_pool(bundle, isolation, jobs=jobs, scheduler=scheduler) as pool:
            _run(book, pool, tasks, bar)
        moves = record_moves(book)
        return Summary(write_reports(book), len(handed_in), len(tasks), superseded, moves)


@contextmanager
def _claim(out: Path) -> Iterator[None]:
    """One grader at a time. The system drops the lock with its process, so it is never stale."""
    require_own_folder(out)
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / ".grade.lock").acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another `autograder grade` is at work in {out}. Run this one when it has finished."
        ) from None
    with lock:
        yield


def _progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=console, refresh_per_second=2, disable=not console.is_terminal
    )


def _take_in(
    book: Gradebook, handed_in: Iterable[Submission], source: str, run_all: bool
) -> list[str]:
    """Returns the students whose attempt in the gradebook is the later one."""
    superseded = []
    for batch in _batches(handed_in):
        with book.transaction():
            superseded += [s.student for s in batch if not save_attempt(book, s, source, run_all)]
    return superseded


def _batches(handed_in: Iterable[Submission]) -> Iterator[list[Submission]]:
    """A commit takes longer than reading a notebook. Batching by time bounds the memory too."""
    batch, started = [], time.monotonic()
    for submission in handed_in:
        batch.append(submission)
        if time.monotonic() - started > BATCH_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    yield batch


def _run(book: Gradebook, pool: Pool, tasks: list[Task], bar: Progress) -> None:
    """Programs come from the gradebook one at a time, so memory does not grow with the class."""
    line = bar.add_task("Grading", total=len(tasks), visible=bool(tasks))
    work = ((task, Job(load_program(book, task.program), task.run_all)) for task in tasks)
    for task, result in pool.grade(work):
        save_result(book, task, result)
        bar.advance(line)
