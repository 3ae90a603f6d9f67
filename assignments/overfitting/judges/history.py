"""The rules of `record_curves` and `find_best_epoch`."""

import math

import numpy as np

from reglab.checks import (
    Failure,
    Mistake,
    Session,
    close,
    curve_picture,
    expect,
)

from .. import probes
from .common import NOT_INT, SWAPPED, first_true, show

EPOCH_COUNT = Mistake("wrong number of epochs", "Call `train_one_epoch()` exactly `epochs` times.")
MEASURED_EARLY = Mistake("measured before training", "Entry k is the error after k epochs, from 1.")
CURVES_MIXED = Mistake(
    "curves mixed up", "Each list gets one entry an epoch, from its own function."
)
FROM_ZERO = Mistake("epochs counted from 0", "The first entry of a curve belongs to epoch 1.")
HIGHEST = Mistake("wrong direction", "These are errors, so lower is better.")
THE_ERROR = Mistake(
    "error returned for the epoch", "Return when the error was lowest, not how low."
)
LAST_TIE = Mistake("last of equal errors", "Among equals, the earliest epoch wins.")
NEAR_TIE = Mistake(
    "close errors taken as equal",
    "Compare the numbers as they are. A tolerance or rounding merges close ones.",
)
CEILING = Mistake("large errors missed", "Errors can be of any size. What does your best start as?")
NOT_LOWEST = Mistake("not the lowest error", "A curve can rise and fall again. Look at all of it.")


def records(env: Session, train: list[float], valid: list[float]) -> None:
    """The lists start with the errors before any training."""
    epochs = len(train) - 1
    run = probes.record(env, train, valid, epochs)
    seen = f"With epochs = {epochs}, `train_one_epoch` was called {run['trained']} times."
    expect(run["trained"] == epochs, seen, EPOCH_COUNT)
    got = run["curves"]
    early = got[0][:1] == train[:1] or got[1][:1] == valid[:1]
    signs = {SWAPPED: got == [valid[1:], train[1:]], MEASURED_EARLY: early}
    expect(
        all(
            close(np.nan_to_num(curve, nan=-1), np.nan_to_num(wanted[1:], nan=-1))
            for curve, wanted in zip(got, (train, valid), strict=True)
        ),
        f"After each epoch the errors were {show(train[1:])} and {show(valid[1:])}; "
        f"you returned {show(got[0])} and {show(got[1])}.",
        first_true(signs, CURVES_MIXED),
    )


def picks(env: Session, errors: list[float], best: int) -> None:
    got = probes.pick(env, errors)
    there = errors[int(got) - 1] if got in range(1, len(errors) + 1) else None
    signs = {
        THE_ERROR: got == errors[best - 1],
        FROM_ZERO: got == best - 1,
        HIGHEST: there == max(errors),
        LAST_TIE: there == errors[best - 1],
        NEAR_TIE: there is not None and math.isclose(there, errors[best - 1], rel_tol=1e-5),
        CEILING: min(errors) > 1e6,
    }
    if got != best:
        marks = {"best epoch": best} | ({} if there is None else {"your answer": int(got)})
        raise Failure(
            f"For the errors {errors} you returned {got:g}; the best epoch is {best}.",
            first_true(signs, NOT_LOWEST),
            curve_picture(errors, marks, "validation error"),
        )
    expect(isinstance(got, int), f"You returned the float {got}.", NOT_INT)
