"""The least that grading could cost: probes and judges called directly, in warm processes."""

import gc
import importlib
import multiprocessing
import os
import sys
import time
import types
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

from autograder.course.kit import write_files
from autograder.run.bundle import Bundle

_warm: dict[str, Any] = {}


def time_floor(
    bundle: Bundle, answers: list[dict[str, str]], folder: Path, jobs: int
) -> tuple[float, list[float]]:
    """Seconds for the class, start-up left out, and each student's total."""
    write_files(bundle.kit, folder)
    context = multiprocessing.get_context("spawn")
    ready = context.Barrier(jobs)
    with ProcessPoolExecutor(jobs, context, _warm_up, (bundle, folder, answers[0], ready)) as pool:
        list(pool.map(time.sleep, [0.1] * jobs))
        started = time.perf_counter()
        totals = list(pool.map(_grade, answers))
        return time.perf_counter() - started, totals


def _warm_up(bundle: Bundle, kit: Path, answers: dict[str, str], ready: Barrier) -> None:
    sys.path.insert(0, str(kit))
    (kit / str(os.getpid())).mkdir()
    os.chdir(kit / str(os.getpid()))  # checkpoint files must not collide
    for module in ("sklearn.preprocessing", "sklearn.metrics", "pandas"):
        importlib.import_module(module)
    from reglab.checks.cases import load_cases
    from reglab.checks.session import Secrets
    from reglab.manifest import homework

    given: dict[str, Any] = {}
    exec("\n".join(bundle.prelude), given)
    cases = {
        each: load_cases(f"{each.public_tests()}\n\n{bundle.hidden_tests[each.name]}")
        for each in homework().exercises.values()
    }
    _warm.update(given=given, cases=cases, secrets=Secrets(bundle.secret, bundle.hidden_data))
    _grade(answers)
    gc.freeze()
    ready.wait()


def _grade(answers: dict[str, str]) -> float:
    from reglab.checks.cases import run_case
    from reglab.checks.local import LocalSession

    module = sys.modules["student"] = types.ModuleType("student")
    vars(module).update(_warm["given"], __name__="student")
    for source in answers.values():
        exec(source, vars(module))
    total = 0.0
    for exercise, cases in _warm["cases"].items():
        session = LocalSession(vars(module), exercise, _warm["secrets"])
        total += sum(
            case.points for case in cases if case.points and run_case(case, session).passed
        )
    return round(total, 2)
