"""Run and time the commands that users run."""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOOLS = Path(sys.executable).parent
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
AUTOGRADER = [sys.executable, "-m", "autograder"]
JOBS = 2

Command = Sequence[str | Path]
Scores = dict[str, dict[str, float]]  # student: exercise: points


def timed(*commands: Command, cwd: Path | None = None) -> float:
    """Wall seconds for all the commands, JOBS at a time."""
    environment = os.environ | ONE_THREAD | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}

    def run(command: Command) -> None:
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")

    started = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as threads:
        list(threads.map(run, commands))
    return time.perf_counter() - started


def grade_command(homework: str, folder: Path, out: Path, jobs: int = JOBS) -> list[str | Path]:
    return [*AUTOGRADER, "grade", homework, folder, "--out", out, "--jobs", str(jobs)]


def read_scores(out: Path) -> Scores:
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {
            row["student"]: {name: float(row[name]) for name in list(row)[2:-2]}
            for row in csv.DictReader(file)
        }
