"""Scripted runs of `fit_early_stopping`, and its rules on calls and on the best epoch."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from reglab.checks import Failure, Mistake, Raised, Session, curve_picture, expect
from reglab.topics.overfitting.judges.common import first_true

from .. import probes

NOT_CALLED = Mistake("function not called", "Both arguments are functions: call them with `()`.")
ARGUMENTS = Mistake("arguments passed", "`train_one_epoch` and `validate` take no arguments.")
VALIDATES_FIRST = Mistake("validated before training", "Each epoch trains first, then validates.")
EXTRA_CALLS = Mistake(
    "not once an epoch", "Call each function once an epoch, and keep the error in a variable."
)
EPOCH_LIMIT = Mistake("max_epochs missed", "Unless patience ends it, run exactly `max_epochs`.")
NO_BEST = Mistake(
    "no epoch became the best",
    "The first finite error is always an improvement, however large. Look at what your best error "
    "starts as, which way you compare, and whether that first epoch is saved.",
)
FROM_ZERO = Mistake("epochs counted from 0", "The first epoch is epoch 1, in both results.")
SWAPPED = Mistake("results swapped", "Return the best epoch first, then the last.")
DIRECTION = Mistake("wrong direction", "`validate` returns an error, so lower is better.")
PREVIOUS = Mistake(
    "compared with the previous epoch",
    "An improvement beats the best error so far. Beating the epoch before is not enough.",
)
THE_ERROR = Mistake(
    "error returned for the epoch", "Return when the best error came, not its size."
)
WRONG_BEST = Mistake(
    "wrong best epoch", "Update the best error and its epoch together, on every improvement only."
)
WRONG_LAST = Mistake(
    "wrong last epoch", "`last_epoch` is the number of epochs that ran, however the loop ended."
)
STALE = Mistake("state kept between calls", "Each call starts with no best error and no count.")

BUMPY = [0.8, 0.7, 0.5, 0.75, 0.9, 0.6, 0.65]


def fit(env: Session, errors: list[float], patience: int) -> dict[str, Any]:
    """Run the answer on a scripted curve, with the curve's length as `max_epochs`."""
    try:
        run = env.once(f"{errors} {patience}", lambda: probes.scripted(env, errors, patience))
    except Raised as error:
        text = f"{error.kind} {error.detail}"
        signs = {
            EPOCH_LIMIT: "far past max_epochs" in text,
            NOT_CALLED: "'function'" in text,
            ARGUMENTS: "takes 0 positional" in text,
            NO_BEST: "state_dict to be dict-like" in text
            or ("UnboundLocalError" in text and "best" in text),
        }
        mistake = next((name for name, sign in signs.items() if sign), None)
        raise (error.because(mistake) if mistake else error) from None
    return run | {"errors": errors, "patience": patience}


def situation(run: dict[str, Any], what: str) -> str:
    digits = 16 if np.nanmax(np.abs(np.subtract(run["errors"], 1))) < 1e-6 else 7
    errors = ", ".join(f"{error:.{digits}g}" for error in run["errors"])
    limits = f"patience {run['patience']} and max_epochs {len(run['errors'])}"
    return f"With the errors [{errors}], {limits}, {what}."


def failure(run: dict[str, Any], what: str, mistake: Mistake, best: int, last: int) -> Failure:
    marks = {"best epoch": best}
    if run["trained"] != last:
        marks |= {"should stop": last, "you stopped": run["trained"]}
    elif run["epochs"][0] != best and run["epochs"][0] in range(1, last + 1):
        marks["your best epoch"] = int(run["epochs"][0])
    elif run["weights"] != [best] and run["weights"][0] in range(1, last + 1):
        marks["weights left in the model"] = int(run["weights"][0])
    picture = curve_picture(run["errors"], marks, "validation error")
    return Failure(situation(run, what), mistake, picture)


def expect_epochs(run: dict[str, Any], best: int, last: int, mistake: Mistake) -> None:
    if run["epochs"] != [best, last] or run["trained"] != last:
        what = f"you ran {run['trained']} epochs and returned {tuple(run['epochs'])}"
        raise failure(run, f"{what}; the answer is {(best, last)}", mistake, best, last)


def rolled_back(run: dict[str, Any]) -> bool:
    return bool(run["resumed_from"] != list(range(run["trained"])))


def calls_in_turn(env: Session, max_epochs: int) -> None:
    run = fit(env, [1 / epoch for epoch in range(2, max_epochs + 2)], max_epochs + 5)
    calls, trained = run["calls"], run["trained"]
    signs = {
        NOT_CALLED: len(set(calls)) < 2,
        VALIDATES_FIRST: calls[:1] == ["validate"],
        EPOCH_LIMIT: calls == ["train", "validate"] * trained,
    }
    expect(
        calls == ["train", "validate"] * max_epochs,
        f"With max_epochs {max_epochs} and an error that always fell, the calls were: "
        f"{', '.join(calls) or 'none'}. There should be {max_epochs} rounds of train, validate.",
        first_true(signs, EXTRA_CALLS),
    )


def starts_afresh(env: Session, low: float) -> None:
    first = fit(env, [2 * low, low, 3 * low], 5)
    try:
        second = fit(env, [5 * low, 4 * low, 6 * low], 5)
    except Raised as error:
        raise error.because(STALE) from None
    seen = "A second call, with higher errors in the same order, left other weights in the model."
    expect(first["weights"] == second["weights"], seen, STALE)


def explained_by(cause: Callable[[Session], None]) -> Callable[..., Any]:
    """When the judge fails and `cause` does too, give the hint of `cause`: it is the true one."""

    def decorate(judge: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(judge)
        def explained(env: Session, *args: Any, **kwargs: Any) -> Any:
            try:
                return judge(env, *args, **kwargs)
            except Failure:
                cause(env)
                raise

        return explained

    return decorate


def runs_each_epoch(env: Session) -> None:
    starts_afresh(env, 0.125)
    calls_in_turn(env, 4)


@explained_by(runs_each_epoch)
def reports_epochs(env: Session, errors: list[float], best: int) -> None:
    """Patience never runs out here."""
    last = len(errors)
    run = fit(env, errors, last + 5)
    got_best, got_last = run["epochs"]
    falls = [k + 1 for k in range(1, last) if errors[k] < errors[k - 1]]
    signs = {
        SWAPPED: [got_last, got_best] == [best, last],
        THE_ERROR: got_best == errors[best - 1],
        FROM_ZERO: got_best == best - 1 or (got_best == best and got_last == last - 1 != best),
        NO_BEST: got_best is None or got_best < 1,
        WRONG_LAST: got_best == best,
        DIRECTION: got_best == np.argmax(errors) + 1,
        PREVIOUS: [got_best] == falls[-1:],
    }
    expect_epochs(run, best, last, first_true(signs, WRONG_BEST))


def tracks_best(env: Session) -> None:
    """What all later rules rest on. A slip in the returned pair alone disturbs none of them."""
    runs_each_epoch(env)
    try:
        reports_epochs(env, BUMPY, 3)
    except Failure as failed:
        if failed.mistake not in (FROM_ZERO, SWAPPED, THE_ERROR, WRONG_LAST):
            raise


def valley(env: Session, best: int, patience: int, max_epochs: int) -> dict[str, Any]:
    """The error falls until `best`, and then rises."""
    errors = [(abs(epoch - best) + 10) / 20 for epoch in range(1, max_epochs + 1)]
    return fit(env, errors, patience)
