"""The rules of `penalized_step`."""

from dataclasses import dataclass

import numpy as np

from reglab.checks import Mistake, Session, close, expect

from .. import probes
from . import step_mistakes as known
from .common import Rivals, attempting, explained

RATE = 0.05


@dataclass(frozen=True)
class Step:
    """One call. Each gradient is a matrix whose last column belongs to the bias."""

    followed: np.ndarray  # worked out from how far the parameters moved
    data: np.ndarray
    penalty: np.ndarray
    wrong_losses: Rivals
    rows: int
    steps: int
    modes: list[bool]
    state_kept: bool


def _steps(env: Session, calls: int, penalized: bool = True, twist: str = "") -> list[Step]:
    """`twist` is "one row" or "confident" (and wrong), if anything."""
    rng = env.rng()
    classes, quartic = int(rng.integers(3, 6)), rng.uniform(0.5, 0.9) * penalized
    before = (rng.uniform(0.5, 1.3, (classes, 5)) * rng.choice([-1, 1], (classes, 5))).astype("f4")
    sizes = [1 if twist == "one row" else int(rng.integers(5, 12)), 300, 4][:calls]
    batches = [(rng.normal(size=(n, 4)).astype("f4"), rng.integers(classes, size=n)) for n in sizes]
    if twist == "confident":  # far enough apart to defeat an epsilon, yet exp() stays finite
        before[:2, -1], batches[0][1][:3] = (18, -18), 1
    start = {"weight": before[:, :-1], "bias": before[:, -1]}
    with explained(known.STEP_ERRORS):
        seen = probes.take_steps(env, start, batches, RATE, quartic)
    steps = []
    for (X, y), call in zip(batches, seen, strict=True):
        after = np.column_stack([call["after"]["weight"], call["after"]["bias"]]).astype(float)
        rows, truth = np.column_stack([X, np.ones(len(X))]), np.eye(classes)[y]
        chances = _softmax(rows @ before.T)
        twice = _softmax(chances) - truth
        twice = chances * (twice - (twice * chances).sum(axis=1, keepdims=True))
        data, *wrong = (error.T @ rows / len(y) for error in (chances - truth, twice, -truth))
        losses = list(zip(wrong, (known.SOFTMAX_TWICE, known.NLL_ON_SCORES), strict=True))
        followed, penalty = (before - after) / RATE, 4 * quartic * before**3
        observed = call["steps"], call["modes"], call["state kept"]
        steps.append(Step(followed, data, penalty, losses, len(y), *observed))
        before = after
    return steps


def _softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _alike(actual: np.ndarray, wanted: np.ndarray) -> bool:
    return close(actual, wanted, rtol=2e-4, atol=1e-4)


def _multiple(actual: np.ndarray, of: np.ndarray) -> bool:
    return _alike(actual, of * (actual * of).sum() / (of * of).sum())


def _wrong_step(step: Step) -> Mistake:
    data, penalty, followed = step.data, step.penalty, step.followed
    if not followed.any():
        return known.NO_MOVE if step.steps else known.NO_STEP
    if step.steps != 1:
        return known.MANY_STEPS if step.steps else known.OWN_UPDATE
    rivals = [
        (data, known.NO_PENALTY),
        (penalty, known.NO_DATA),
        (data - penalty, known.SUBTRACTED),
        (step.rows * data + penalty, known.SUMMED_LOSS),
        (-data - penalty, known.UPHILL),
        (penalty - data, known.UPHILL),
        *[(other + penalty, mistake) for other, mistake in step.wrong_losses],
    ]
    for gradient, mistake in rivals:
        if _alike(followed, gradient):
            return mistake
    if _multiple(followed, data + penalty):
        return known.STEP_SIZE
    if penalty.any() and _multiple(followed - data, penalty):
        return known.RESCALED
    # A classification loss's gradient adds up to 0 over the classes, and a penalty's does not.
    return (
        known.OTHER_LOSS
        if _alike(followed.sum(axis=0), penalty.sum(axis=0))
        else known.OTHER_PENALTY
    )


def _expect_step(step: Step, which: str, mistake: Mistake) -> None:
    wanted = step.data + step.penalty
    worst = np.abs(step.followed - wanted).argmax()
    expect(
        _alike(step.followed, wanted),
        f"On {which}, with SGD at rate {RATE}, one parameter moved by "
        f"{-RATE * step.followed.flat[worst]:+.4f}. It should move by "
        f"{-RATE * wanted.flat[worst]:+.4f}: {-RATE * step.data.flat[worst]:+.4f} for the "
        f"cross-entropy and {-RATE * step.penalty.flat[worst] + 0:+.4f} for the penalty.",
        mistake,
    )


def steps_once(env: Session) -> None:
    (step,) = _steps(env, 1)
    expect(step.followed.any(), "The parameters did not move.", _wrong_step(step))
    seen = f"The given optimizer took {step.steps} steps; it should take 1."
    expect(step.steps == 1, seen, _wrong_step(step))
    expect(
        all(step.modes), "The model arrived in training mode and ran in eval mode.", known.EVAL_STEP
    )
    expect(step.state_kept, "After the call, the optimizer's state was empty.", known.STATE_RESET)


def follows_cross_entropy(env: Session) -> None:
    (step,) = _steps(env, 1, penalized=False)
    mistake = _wrong_step(step)
    if mistake is known.NO_MOVE:  # with a penalty to follow, it may move after all
        mistake = _wrong_step(_steps(env, 1)[0])
    _expect_step(step, "a call whose penalty is always 0", mistake)
    for twist, which, mistake in (
        ("one row", "a batch of one row", known.ONE_ROW),
        ("confident", "rows where the model is confidently wrong", known.FLOORED_LOG),
    ):
        with attempting(f"On {which}", mistake):
            (step,) = _steps(env, 1, penalized=False, twist=twist)
        _expect_step(step, which, mistake)


def follows_penalty(env: Session) -> None:
    (step,) = _steps(env, 1)
    _expect_step(step, "a call with a penalty", _wrong_step(step))


def starts_afresh(env: Session) -> None:
    first, *later = _steps(env, 3)
    piled = _alike(later[0].followed, first.followed + later[0].data + later[0].penalty)
    for number, step in enumerate(later, 2):
        mistake = known.PILED_UP if piled and first.followed.any() else _wrong_step(step)
        _expect_step(step, f"call {number} ({step.rows} rows)", mistake)
