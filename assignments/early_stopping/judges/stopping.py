"""The rules of `fit_early_stopping` on when to stop."""

import math

from reglab.checks import Failure, Mistake, Session

from .tracking import (
    NO_BEST,
    PREVIOUS,
    WRONG_BEST,
    WRONG_LAST,
    expect_epochs,
    explained_by,
    failure,
    fit,
    rolled_back,
    situation,
    tracks_best,
    valley,
)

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
