"""The engine's own cost, its commands' response times, and how it scales with the class."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import nbformat
import psutil
import typer
from nbclient import NotebookClient

from autograder.course.load import load_course
from autograder.course.model import Homework
from benchmarks.made_up_class import made_up_answers, student_id, write_notebook
from benchmarks.timing import AUTOGRADER, grade_command, read_scores, timed

app = typer.Typer()


@contextlib.contextmanager
def released(name: str) -> Iterator[tuple[Homework, Path]]:
    with tempfile.TemporaryDirectory() as temporary:
        seconds = timed([*AUTOGRADER, "release", "--out", Path(temporary, "release")])
        print(f"release: {seconds:.1f} s")
        yield load_course().homework(name), Path(temporary)


def write_class(homework: Homework, work: Path, answers: list[dict[str, str]]) -> Path:
    handout = work / f"release/student/{homework.name}/{homework.name}.ipynb"
    folder = work / f"class{len(answers)}"
    for number, own in enumerate(answers):
        write_notebook(handout, own, False, folder / f"{student_id(number)}.ipynb")
    return folder


@app.command()
def cost(homework: str = "hw1") -> None:
    """Answers that fail at once still need every fork, record and page, but next to no checking."""
    print(f"--help: {min(timed([*AUTOGRADER, '--help']) for _ in range(5)):.2f} s")
    with released(homework) as (loaded, work):
        seconds = {}
        for size in (20, 300):
            answers = [
                {each.name: f"{each.stub}\n\nstudent_number = {n}" for each in loaded.exercises}
                for n in range(size)
            ]
            command = grade_command(
                homework, write_class(loaded, work, answers), work / f"{size}", 1
            )
            seconds[size] = timed(command)
        print(f"engine, one job: {(seconds[300] - seconds[20]) / 280:.3f} s per submission")
        print(f"unchanged regrade of 300: {timed(command):.1f} s")


@app.command()
def scale(
    homework: str = "hw1", small: int = 300, large: int = 3000, capstone: bool = True
) -> None:
    """Time per submission, and the peak memory (summed PSS) of the whole process tree."""
    with released(homework) as (loaded, work):
        blank = {
            each.name: each.stub for each in loaded.exercises if each.capstone and not capstone
        }
        for size in (small, large):
            answers = [own | blank for own in made_up_answers(loaded, size, seed=2)]
            command = grade_command(homework, write_class(loaded, work, answers), work / f"{size}")
            started, peak = time.perf_counter(), 0
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as grader:
                while grader.poll() is None:
                    peak = max(peak, _tree_memory(grader.pid))
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        grader.wait(1)
            each = (time.perf_counter() - started) / len(read_scores(work / f"{size}"))
            print(f"{size}: {each:.3f} s per submission, peak {peak / 2**20:.0f} MB", flush=True)


def _tree_memory(pid: int) -> int:
    total = 0
    for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


@app.command()
def checks(homework: str = "hw1") -> None:
    """How long each `check` cell of the solved notebook takes, in a real kernel."""
    with released(homework) as (loaded, work):
        notebook = nbformat.read(work / f"release/staff/{homework}/solution.ipynb", 4)
        notebook.cells = [c for c in notebook.cells if not {"demo", "end"} & {*c.metadata.tags}]
        folder = {"metadata": {"path": work / "release/student" / homework}}
        NotebookClient(notebook, resources=folder).execute()
        cells = [cell for cell in notebook.cells if "check" in cell.metadata.tags]
        for exercise, cell in zip(loaded.exercises, cells, strict=True):
            began, ended = (
                datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{state}"])
                for state in ("busy", "idle")
            )
            print(f"{exercise.name}: {(ended - began).total_seconds():.2f} s")


@app.command()
def repeat(homework: str = "hw1", size: int = 6) -> None:
    """The same class under every setting that must not change a score."""
    with released(homework) as (loaded, work):
        folder = write_class(loaded, work, list(made_up_answers(loaded, size, seed=3)))
        timed(grade_command(homework, folder, work / "first"))
        timed(grade_command(homework, folder, work / "from nothing"))
        timed(grade_command(homework, folder, work / "one job", 1))
        timed([*grade_command(homework, folder, work / "run all"), "--run-all"])
        with contextlib.ExitStack() as load:
            for _ in range(os.cpu_count() or 1):
                load.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
            timed(grade_command(homework, folder, work / "loaded"))
        for setting in ("from nothing", "one job", "run all", "loaded"):
            same = read_scores(work / setting) == read_scores(work / "first")
            print(f"{setting}: {'the same scores' if same else 'DIFFERENT scores'}")


if __name__ == "__main__":
    app()
