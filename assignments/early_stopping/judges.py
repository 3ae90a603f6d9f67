"""One function for each rule of early stopping, and the mistakes that it can name."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reglab.checks import Failure, Mistake, Raised, Session, close, curve_picture, expect
from reglab.topics.overfitting.judges import first_true

from . import probes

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
LATE = Mistake(
    "one epoch late",
    "Some tutorials wait for patience + 1 epochs without improvement. Here, stop as soon as there "
    "have been `patience` of them.",
)
EARLY = Mistake("one epoch early", "The best epoch itself uses up none of the patience.")
NEVER_STOPS = Mistake("never stops early", "Leave the loop once the patience has run out.")
PATIENCE = Mistake("patience not followed", "Stop exactly `patience` epochs after the best one.")
NO_RESET = Mistake("counter never reset", "Patience counts epochs in a row. A new best renews it.")
TIE_IS_PROGRESS = Mistake("tie is progress", "Only a strictly lower error is an improvement.")
TIE_IS_FREE = Mistake("tie uses no patience", "An equal error is an epoch without improvement.")
NAN_IS_PROGRESS = Mistake(
    "NaN is progress",
    "Every `<`, `>` or `==` with NaN is false, so 'not worse' does not mean 'better'. "
    "NaN must never become the best error, not even in the first epoch.",
)
NAN_PATIENCE = Mistake(
    "NaN treated specially", "A NaN uses up one epoch of patience, like any other bad epoch."
)
MIN_DELTA = Mistake(
    "small gains ignored", "Any strictly lower error counts, however small the gain."
)
INFINITY = Mistake(
    "infinity treated specially", "An infinite error uses up one epoch of patience, and no more."
)
SIGN = Mistake("zero or negative error mishandled", "Zero and negative errors compare like others.")
NOT_RESTORED = Mistake(
    "best weights not restored",
    "The caller's model still has its last weights. Load the best ones into it: assigning to the "
    "name `model` changes nothing outside your function.",
)
ALIAS = Mistake(
    "snapshot is not a copy",
    "Weights were loaded, but they were the last ones. A `state_dict()` shares its tensors with "
    "the live model, and so does a shallow copy. Copy the tensors, on improvements only.",
)
WRONG_SNAPSHOT = Mistake(
    "snapshot from the wrong epoch", "Save all the weights right after each new best error."
)
ONLY_ON_STOP = Mistake(
    "restored only after an early stop", "Running out of epochs must leave the best weights too."
)
ROLLED_BACK = Mistake("restored during training", "Put the best weights back once, at the end.")
BUFFERS = Mistake(
    "buffers not restored",
    "`parameters()` leaves out buffers, such as batch norm's statistics and its integer counter. "
    "Save and restore the whole `state_dict()`.",
)
ROUNDED = Mistake("snapshot rounded", "Copy each tensor in the dtype that it has.")
SOME_RULE = Mistake(
    "rules not met together", "Trace by hand a curve that mixes setbacks, ties and NaN."
)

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


def single_rules(env: Session) -> None:
    """For the cases that apply all the rules at once."""
    tracks_best(env)
    reports_epochs(env, BUMPY, 3)
    reports_early_stop(env, 3, 2)
    stops_on_time(env, 3, 3)
    counts_in_a_row(env, 4)
    ignores(env, 0.5, 2, 3)
    ignores(env, math.nan, 3, 3)
    compares_any_size(env, [3, 2, 1, 0, 4, 5, 6, 7, 8], 2, 4)
    restores_weights(env, 3, 3, 9)
    restores_weights(env, 1, 2, 6)
    restores_weights(env, 2, 10, 5)


def valley(env: Session, best: int, patience: int, max_epochs: int) -> dict[str, Any]:
    """The error falls until `best`, and then rises."""
    errors = [(abs(epoch - best) + 10) / 20 for epoch in range(1, max_epochs + 1)]
    return fit(env, errors, patience)


@explained_by(tracks_best)
def stops_on_time(env: Session, best: int, patience: int) -> None:
    last = best + patience
    run = valley(env, best, patience, last + 4)
    if late := run["trained"] - last:
        mistake = {1: LATE, -1: EARLY, 4: NEVER_STOPS}.get(late, PATIENCE)
        what = f"you stopped after epoch {run['trained']}; patience runs out after epoch {last}"
        raise failure(run, what, mistake, best, last)


def reports_early_stop(env: Session, best: int, patience: int) -> None:
    """Wherever the answer stops, it must say so."""
    run = valley(env, best, patience, best + patience + 4)
    if run["epochs"] != [best, run["trained"]]:
        mistake = WRONG_LAST if run["epochs"][0] == best else WRONG_BEST
        expect_epochs(run, best, best + patience, mistake)


def treats_alike(
    env: Session,
    errors: list[float],
    plain: list[float],
    patience: int,
    answer: tuple[int, int],
    mistakes: tuple[Mistake, Mistake],
) -> None:
    """`errors` must go as `plain` does, so that a miscount elsewhere is not charged again here.

    `mistakes` name a different best epoch, and a different stop.
    """
    usual, run = fit(env, plain, patience), fit(env, errors, patience)
    if abs(usual["trained"] - answer[1]) > 1:
        expect_epochs(usual, *answer, PATIENCE)
    if any(run[key] != usual[key] for key in ("epochs", "trained")):
        expect_epochs(run, *answer, mistakes[run["epochs"][0] == usual["epochs"][0]])
    elif run["weights"] != usual["weights"] and not rolled_back(run):
        raise failure(run, "the model was left with another epoch's weights", mistakes[0], *answer)


@explained_by(tracks_best)
def counts_in_a_row(env: Session, patience: int) -> None:
    """A setback before the best epoch, and a partial recovery after it, change nothing."""
    best, rising = patience, [0.6 + k / 50 for k in range(patience + 3)]
    falling = [0.9 - k / 50 for k in range(best - 1)]
    setback = [0.9, *[0.95] * (patience - 2)]
    plain, answer = [*falling, 0.5, *rising], (best, best + patience)
    treats_alike(env, [*setback, 0.5, *rising], plain, patience, answer, (NO_RESET, NO_RESET))
    recovering = [*falling, 0.5, *reversed(rising)]
    treats_alike(env, recovering, plain, patience, answer, (PREVIOUS, PREVIOUS))


@explained_by(lambda env: counts_in_a_row(env, 4))
def ignores(env: Session, value: float, best: int, patience: int) -> None:
    """The best error is 0.5, and `value`, a tie or a NaN, follows it."""
    start = [0.5 + k / 10 for k in reversed(range(best))]
    rising = [0.6 + k / 10 for k in range(patience + 3)]
    answer, nan = (best, best + patience), math.isnan(value)
    mistakes = (NAN_IS_PROGRESS, NAN_PATIENCE) if nan else (TIE_IS_PROGRESS, TIE_IS_FREE)
    for after in ([value] * len(rising), [value, *rising[1:]]):
        treats_alike(env, start + after, start + rising, patience, answer, mistakes)
    if nan:
        for before in ([value, *start[1:]], [*start[:-2], value, 0.5]):
            treats_alike(env, before + rising, start + rising, patience, answer, mistakes)


def gives_up_on_nan(env: Session, patience: int) -> None:
    """The count runs from epoch 1, although there is no best yet."""
    try:
        run = fit(env, [*[math.nan] * patience, 0.9, 0.8, 0.7], patience)
    except Failure:
        return  # with no best epoch to return, an answer may raise or return anything
    if run["trained"] != patience and valley(env, 1, patience, 9)["trained"] == patience + 1:
        what = f"you ran {run['trained']} epochs; patience runs out after epoch {patience}"
        raise Failure(situation(run, what), NAN_PATIENCE)


@explained_by(tracks_best)
def compares_any_size(env: Session, steps: list[int], patience: int, best: int) -> None:
    """Only the order of the errors matters. `steps` gives it, in whole numbers from 0."""
    plain, answer = [0.5 + step / 20 for step in steps], (best, best + patience)
    for base, unit, mistake in (
        (1e30, 1e30, NO_BEST),
        (1, 1e-15, MIN_DELTA),
        (1e-12, 1e-12, MIN_DELTA),
        (0, 1, SIGN),
        (-20, 1, SIGN),
    ):
        errors = [float(base + step * unit) for step in steps]
        treats_alike(env, errors, plain, patience, answer, (mistake, mistake))
    errors = [*plain[:best], math.inf, *plain[best + 1 :]]
    treats_alike(env, errors, plain, patience, answer, (INFINITY, INFINITY))


@explained_by(tracks_best)
def restores_weights(env: Session, best: int, patience: int, max_epochs: int) -> None:
    run, last = valley(env, best, patience, max_epochs), min(best + patience, max_epochs)
    if rolled_back(run):
        what = "an epoch did not start from the weights that the one before it left"
        raise failure(run, what, ROLLED_BACK, best, last)
    if run["weights"] != [best]:
        mistake = WRONG_SNAPSHOT
        if run["weights"] == [run["trained"]]:
            mistake = ALIAS if run["loads"] else NOT_RESTORED
            if last == max_epochs and valley(env, best, 2, best + 5)["weights"] == [best]:
                mistake = ONLY_ON_STOP
        held = " and ".join(f"{epoch:g}" for epoch in run["weights"])
        what = f"the model was left with the weights of epoch {held}; the best epoch is {best}"
        raise failure(run, what, mistake, best, last)


def restores_buffers(env: Session, best: int) -> None:
    restores_weights(env, best, 2, best + 5)
    for run in (valley(env, best, 2, best + 5), valley(env, best, 5, best + 2)):
        if run["buffers"] != run["weights"]:
            what = "the weights and the buffers were left from different epochs"
            raise failure(run, what, BUFFERS, best, best + 2)
        expect(run["fraction"], "Float64 weights came back with their last digits lost.", ROUNDED)


@explained_by(single_rules)
def follows_all_rules(
    env: Session, errors: list[float], patience: int, best: int, last: int
) -> None:
    run = fit(env, errors, patience)
    expect_epochs(run, best, last, SOME_RULE)
    expect(run["weights"] == [best], "Another epoch's weights were left.", SOME_RULE)


@explained_by(single_rules)
def stops_real_run(env: Session, patience: int, max_epochs: int) -> list[float]:
    """Judges a small real run by the curve that it recorded, and returns that curve."""
    rng = env.rng()
    X = rng.standard_normal((24, 10), "f4")
    y = 2 * X[:, :1] + rng.standard_normal((24, 1), "f4")
    run = probes.real(env, X, y, patience, max_epochs)
    curve = run["curve"]
    expect(curve, "`train_one_epoch` was never called.", NOT_CALLED)
    best = int(np.argmin(curve)) + 1
    last = min(best + patience, max_epochs)
    marks = {"best epoch": best, "you stopped": len(curve)}
    picture = curve_picture(curve, marks, "validation error of a real run")
    expect(
        run["epochs"] == [best, last] and len(curve) == last,
        f"A real run with patience {patience} had its lowest error in epoch {best} and lasted "
        f"{len(curve)} epochs. You returned {tuple(run['epochs'])}.",
        WRONG_BEST if run["epochs"][0] != best else PATIENCE if len(curve) != last else WRONG_LAST,
        picture,
    )
    expect(
        close(run["error"], curve[best - 1], 1e-6),
        f"The lowest error was {curve[best - 1]:.4f}; the model was left at {run['error']:.4f}.",
        NOT_RESTORED if close(run["error"], curve[-1], 1e-6) else WRONG_SNAPSHOT,
        picture,
    )
    return curve
