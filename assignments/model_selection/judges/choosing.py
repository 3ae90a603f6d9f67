"""The rules of `choose_strength`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from reglab.checks import Failure, Mistake, Session, close, expect
from reglab.topics.penalties.judges.common import Rivals, explained, matching, shown

from .. import probes

CHOSE_ON_TEST = Mistake(
    "chosen on the test set",
    "Some published lessons do this. The winner's test score is then the luckiest of several, "
    "and no longer an honest estimate. Let validation choose.",
)
CHOSE_LOWEST = Mistake(
    "lower taken for better", "These scores are like accuracy: higher is better."
)
POSITION = Mistake(
    "position, not strength", "Return the strength itself, not its place in the list."
)
SWAPPED = Mistake("order swapped", "The docstring gives the order of the two results.")
NOT_THE_BEST = Mistake(
    "best not tracked", "Try every strength, and compare each score with the best one so far."
)
STARTS_AT_ZERO = Mistake(
    "best starts too high", "A score can be 0 or negative. The first real one must always count."
)
ZERO_SKIPPED = Mistake(
    "strength 0 skipped", "0 is a candidate too, though Python treats it as false."
)
TIE_BY_ORDER = Mistake(
    "tie broken another way", "Of equal scores, take the larger strength, wherever it stands."
)
NEAR_TIE = Mistake(
    "small gap taken for a tie", "Only equal scores tie. Use no tolerance, rounding or bonus."
)
STOPS_AT_ONE = Mistake("1 taken for the top", "Scores have no upper limit. Try every strength.")
PEEKS = Mistake(
    "test set used more than once", "Only the winner sees the test set, once, at the end."
)
VALID_REPORTED = Mistake(
    "validation score reported",
    "The winner's validation score is optimistic. Return its test score.",
)
OTHER_MODEL = Mistake(
    "wrong model tested", "Keep the winning model. The last one fitted need not be it."
)
REFITTED = Mistake(
    "not fitted once each",
    "Training is slow, and a second run gives another model. Fit each once, and keep the best.",
)
NOT_A_MODEL = Mistake(
    "scored without a model", "`validate` and `test` take a model that `fit` returned."
)


@dataclass(frozen=True)
class Sweep:
    strengths: list[float]
    valid: list[float]
    test: list[float]
    chosen: float
    reported: float
    log: list[Any]

    def calls(self, name: str) -> list[int]:
        return [place for called, place in self.log if called == name]

    def expect_choice(self, place: int, otherwise: Mistake) -> None:
        if close(self.chosen, self.strengths[place], atol=0):
            return
        rivals: Rivals = [(self.test[place], SWAPPED), (place or math.nan, POSITION)]
        if len(self.calls("test")) > 1:
            rivals.append((self.strengths[int(np.argmax(self.test))], CHOSE_ON_TEST))
        if otherwise is NOT_THE_BEST:
            rivals.append((self.strengths[int(np.argmin(self.valid))], CHOSE_LOWEST))
        raise Failure(
            f"Strengths {self.strengths} had validation scores {shown(self.valid)}. "
            f"You chose {self.chosen:g}; it should be {self.strengths[place]:g}.",
            matching(self.chosen, rivals) or otherwise,
        )


def _sweep(
    env: Session, ranks: list[float], sizes: tuple[int, ...], shift: float = 0, scale: float = 0
) -> Sweep:
    """`ranks` orders the validation scores, and `sizes` the strengths. Test prefers place 2.

    With a `scale`, the scores are just the ranks times that.
    """
    rng, no_winner = env.rng(), STARTS_AT_ZERO if shift else OTHER_MODEL
    unit, base = int(rng.integers(4, 10)), rng.uniform(0.4, 0.5)
    strengths = [unit * 10**size / 1e6 if size else 0.0 for size in sizes]
    valid = [rank * scale if scale else round(base, 2) + shift + rank / 16 for rank in ranks]
    test = [
        round(base, 2) + 0.003 + 0.01 * place + 0.3 * (place == 2) for place in range(len(ranks))
    ]
    with explained(
        {"`validate` takes": NOT_A_MODEL, "`test` takes": no_winner, "local variable": no_winner}
    ):
        seen = probes.sweep(env, strengths, valid, test)
    chosen, reported = seen["result"]
    return Sweep(strengths, valid, test, chosen, reported, seen["log"])


def _ordinary_sweep(env: Session) -> Sweep:
    """Place 3 wins, after a dip and before a late rise."""
    return _sweep(env, [3, 0, 4, 6, 1, 2], (1, 2, 3, 4, 5, 6))


def chooses_on_validation(env: Session) -> None:
    _ordinary_sweep(env).expect_choice(3, NOT_THE_BEST)
    _sweep(env, [1, 0, 2, 3], (4, 2, 3, 1)).expect_choice(3, NOT_THE_BEST)
    _sweep(env, [2.02, 0, 1, 2], (1, 2, 3, 4)).expect_choice(0, NOT_THE_BEST)
    _sweep(env, [1], (3,)).expect_choice(0, NOT_THE_BEST)
    _sweep(env, [1, 3, 2, 0], (1, 2, 3, 4), shift=-5).expect_choice(1, STARTS_AT_ZERO)
    _sweep(env, [3, 2, 1, 0], (0, 2, 3, 4)).expect_choice(0, ZERO_SKIPPED)
    _sweep(env, [1, 3, 2, 1], (1, 2, 3, 4), scale=1).expect_choice(1, STOPS_AT_ONE)


def prefers_the_stronger(env: Session) -> None:
    _ordinary_sweep(env).expect_choice(3, NOT_THE_BEST)
    _sweep(env, [3, 3, 1, 3, 0], (2, 4, 5, 3, 1)).expect_choice(1, TIE_BY_ORDER)
    # Tiny scores rather than close ones, so that float32 can still tell them apart.
    _sweep(env, [1, 3, 0, 2], (2, 3, 4, 5), scale=1e-18).expect_choice(1, NEAR_TIE)


def tests_the_winner(env: Session) -> None:
    sweep = _ordinary_sweep(env)
    tested = sweep.calls("test")
    seen = f"`test` was called {len(tested)} times; it should be called once."
    expect(len(tested) == 1, seen, PEEKS if tested else VALID_REPORTED)
    (place,) = tested
    seen = f"You chose {sweep.chosen:g} and tested the model for {sweep.strengths[place]:g}."
    expect(place == 3 or close(sweep.chosen, sweep.strengths[place]), seen, OTHER_MODEL)
    seen = f"`test` gave {sweep.test[place]:.4g}, and you returned {sweep.reported:.4g}."
    rivals = [(sweep.valid[place], VALID_REPORTED), (sweep.strengths[place], SWAPPED)]
    expect(close(sweep.reported, sweep.test[place]), seen, matching(sweep.reported, rivals))


def fits_each_once(env: Session) -> None:
    sweep = _ordinary_sweep(env)
    fitted = [sweep.strengths[place] for place in sweep.calls("fit")]
    seen = f"For strengths {sweep.strengths}, `fit` was called with {fitted}."
    expect(sorted(fitted) == sweep.strengths, seen, REFITTED)
