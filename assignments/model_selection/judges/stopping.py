"""The rules of `stopping_epoch`."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reglab.checks import Failure, Mistake, Session, curve_picture
from reglab.topics.penalties.judges.common import Rivals, explained, matching, shown

from .. import probes
from .choosing import STARTS_AT_ZERO, SWAPPED

LATE = Mistake(
    "one epoch late",
    "You used the other convention: some lessons stop once the count exceeds the patience. "
    "Stop as soon as it reaches it.",
)
EARLY = Mistake("one epoch early", "The best epoch itself does not use up any patience.")
FROM_ZERO = Mistake("epochs counted from 0", "`scores[0]` belongs to epoch 1, for both results.")
LOWER_IS_BETTER = Mistake(
    "wrong direction", "This curve is a score, not an error: higher is better."
)
NEVER_STOPS = Mistake(
    "never stops", "Once patience has run out, the rest of the curve never happens."
)
SEES_AHEAD = Mistake(
    "looks past the stop",
    "A run that has stopped cannot know of later epochs, however good they are.",
)
BEST_IS_LAST = Mistake(
    "best epoch not kept", "Remember the epoch of the best score when you meet it."
)
SCORE_RETURNED = Mistake("score, not epoch", "Both results are epoch numbers.")
PATIENCE = Mistake(
    "patience miscounted", "Count the epochs since the best one, and compare that with `patience`."
)
NO_RESET = Mistake(
    "counter never reset", "Only epochs in a row count. An improvement starts the count again."
)
PREVIOUS = Mistake(
    "compared with the previous epoch",
    "An improvement beats the best score so far, not just the last one.",
)
CURVE_END = Mistake(
    "end of the curve mishandled", "If patience never runs out, the last epoch is the curve's last."
)
TIE_IMPROVES = Mistake(
    "tie is progress", "An equal score is no improvement, and the earlier epoch stays best."
)
TIE_IS_FREE = Mistake(
    "tie costs no patience", "Every epoch that is not an improvement uses up patience."
)
MIN_GAIN = Mistake(
    "small gain ignored",
    "You used the other convention: some libraries ask for a minimum gain. Here any gain counts.",
)
ZERO_IS_FALSE = Mistake(
    "0 taken for no score", "Python treats 0.0 as false, but it is a score like any other."
)
NAN_IMPROVES = Mistake(
    "NaN is progress",
    "Every comparison with NaN is false, so ask 'is it better?', not 'is it worse?'.",
)
NAN_IS_FREE = Mistake(
    "NaN skipped", "A NaN epoch is an epoch without improvement. It uses up patience."
)
NAN_STOPS = Mistake("NaN ends the run", "One NaN is just an epoch without improvement.")
NAN_STICKS = Mistake(
    "first NaN sticks", "Nothing compares as higher than NaN, so it must never be the best."
)


@dataclass(frozen=True)
class Curve:
    """Drawn from a plan, so that the right epochs are known without replaying it."""

    scores: list[float]
    patience: int
    best: int
    last: int


def _curve(rng: np.random.Generator, plan: str, patience: int, shift: float = 0) -> Curve:
    """One letter an epoch: + a new best, ^ a tiny one, = a tie, n NaN, - a fall, / a rise that
    stays below the best. The run ends at |, or with the plan."""
    best, low, scores = rng.uniform(0.35, 0.45) + shift, 0.0, []
    step = 0.4 / max(plan.count("+"), 6)
    for letter in plan.replace("|", ""):
        if letter in "+^":
            best, low = best + (rng.uniform(0.5, 1) * step if letter == "+" else 2e-6), 0.0
        elif letter in "-/":
            low = low + rng.uniform(0.015, 0.03) if letter == "-" else low * 0.7
        scores.append(math.nan if letter == "n" else best - low * (letter in "-/"))
    run = plan.partition("|")[0]
    return Curve(scores, patience, len(run.rstrip("-/=n")), len(run))


def _expect_epochs(
    env: Session, curve: Curve, rivals: Rivals, otherwise: Mistake | None, slip: Any = (0, 0)
) -> None:
    with explained({"local variable": otherwise or NAN_STICKS}):
        best, last = got = probes.replay(env, curve.scores, curve.patience)
    if got in ([curve.best, curve.last], [curve.best + slip[0], curve.last + slip[1]]):
        return
    epochs = {
        "right best": curve.best,
        "right stop": curve.last,
        "your best": best,
        "your stop": last,
    }
    marks = {f"{name}: {at}": at for name, at in epochs.items() if isinstance(at, int)}
    listed = shown(curve.scores) if len(curve.scores) <= 20 else f"{len(curve.scores)} epochs"
    raise Failure(
        f"With patience {curve.patience} and {listed}, you returned ({best:g}, {last:g}); "
        f"it should be ({curve.best}, {curve.last}).",
        matching([best - slip[0], last - slip[1]], rivals) or otherwise,
        curve_picture(curve.scores, marks, "score"),
    )


def _rise(rng: np.random.Generator) -> str:
    return "+" * int(rng.integers(3, 7))


def _expect_plain_stop(env: Session, curve: Curve) -> None:
    best, last, end = curve.best, curve.last, len(curve.scores)
    peak = int(np.argmax(curve.scores)) + 1
    rivals = [
        ((best, last + 1), LATE),
        ((best, last - 1), EARLY),
        *[(pair, FROM_ZERO) for pair in ((best - 1, last - 1), (best - 1, last))],
        ((last, best), SWAPPED),
        ((1, 1 + curve.patience), LOWER_IS_BETTER),
        ((0, curve.patience), LOWER_IS_BETTER),
        ((peak, end), NEVER_STOPS),
        ((best, end), NEVER_STOPS),
        ((peak, last), SEES_AHEAD),
        ((last, last), BEST_IS_LAST),
        ((curve.scores[best - 1], last), SCORE_RETURNED),
    ]
    _expect_epochs(env, curve, rivals, PATIENCE)


def _slip(env: Session) -> tuple[int, int]:
    """An answer that is off by one pays for that once, and is not failed for it in every case."""
    curve = _curve(env.rng(), "++++---|---", 3)
    best, last = probes.replay(env, curve.scores, curve.patience)
    if best - curve.best in (-1, 0) and last - curve.last in (-1, 0, 1):
        return int(best - curve.best), int(last - curve.last)
    _expect_plain_stop(env, curve)
    return 0, 0


def stops_on_time(env: Session) -> None:
    rng = env.rng()
    _expect_plain_stop(env, _curve(rng, _rise(rng) + "---|---", 3))
    _expect_plain_stop(env, _curve(rng, _rise(rng) + "--|--+", 2))
    _expect_plain_stop(env, _curve(rng, "+-|+++", 1))
    _expect_plain_stop(env, _curve(rng, "+" * int(rng.integers(280, 330)) + "-" * 40 + "|---", 40))


def waits_afresh(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    curve = _curve(rng, _rise(rng) + "--+--+--+----|---", 4)
    _expect_epochs(env, curve, [], NO_RESET, slip)
    curve = _curve(rng, _rise(rng) + "--//|///", 4)
    _expect_epochs(env, curve, [], PREVIOUS, slip)


def ends_with_the_curve(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    for plan, patience in ((_rise(rng) + "--", 5), (_rise(rng), 2), ("+", 3)):
        mistake = FROM_ZERO if slip[0] else CURVE_END
        try:
            _expect_epochs(env, _curve(rng, plan, patience), [], mistake)
        except Failure as failure:
            if type(failure) is Failure:
                failure.mistake = mistake  # falling off the loop returns None
            raise


def needs_a_strict_gain(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    curve = _curve(rng, _rise(rng) + "==--|-----", 4)
    later = [((curve.best + 2, curve.last + wait), TIE_IMPROVES) for wait in (0, 2)]
    _expect_epochs(env, curve, later, TIE_IS_FREE, slip)
    _expect_epochs(env, _curve(rng, _rise(rng) + "^---|---", 3), [], MIN_GAIN, slip)
    # Tiny scores rather than close ones, so that float32 can still tell them apart.
    curve = _curve(rng, _rise(rng) + "---|---", 3)
    tiny = replace(curve, scores=[score * 1e-18 for score in curve.scores])
    _expect_epochs(env, tiny, [], MIN_GAIN, slip)


def survives_nan(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    curve = _curve(rng, _rise(rng) + "n-n-|------", 4)
    best, last = curve.best, curve.last
    rivals = [
        ((best, best + 1), NAN_STOPS),
        ((best, best), NAN_STOPS),
        *[((best, last + wait), NAN_IS_FREE) for wait in (1, 2, 3)],
    ]
    _expect_epochs(env, curve, rivals, NAN_IMPROVES, slip)
    _expect_epochs(env, _curve(rng, _rise(rng) + "n+---|---", 3), [], None, slip)
    start = "n" if slip[1] < slip[0] else "nn"  # as many as this answer's patience can bear
    stuck = [((best, last), NAN_STICKS) for best in (0, 1) for last in range(2, 16)]
    _expect_epochs(env, _curve(rng, start + _rise(rng) + "---|---", 3), stuck, None, slip)


def takes_any_scores(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    for shift in (-1, -2000, 80):
        curve = _curve(rng, _rise(rng) + "---|---", 3, shift)
        _expect_epochs(env, curve, [], STARTS_AT_ZERO, slip)
    curve = _curve(rng, "+++n+---|---", 3, -3)
    _expect_epochs(env, curve, [((4, 7), NAN_IMPROVES)], None, slip)
    curve = _curve(rng, _rise(rng) + "---|---", 3)
    peak = curve.scores[curve.best - 1]
    at_zero = replace(curve, scores=[score - peak for score in curve.scores])
    _expect_epochs(env, at_zero, [], ZERO_IS_FALSE, slip)
