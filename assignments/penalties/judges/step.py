"""The rules of `penalized_step`."""

from dataclasses import dataclass

import numpy as np

from reglab.checks import Mistake, Session, close, expect

from .. import probes
from .common import Rivals, explained

NO_STEP = Mistake("no step", "Gradients alone change nothing: the optimizer has to take a step.")
NO_MOVE = Mistake(
    "stepped without gradients",
    "When the optimizer stepped, there were no gradients. Compute them first, and do not clear "
    "them in between.",
)
OWN_UPDATE = Mistake(
    "optimizer bypassed", "Use the optimizer that you were given. It holds the rate and the state."
)
MANY_STEPS = Mistake(
    "more than one step", "One call is one step, on the whole of X and the whole loss."
)
NO_PENALTY = Mistake(
    "penalty has no effect",
    "The step follows the cross-entropy alone. The penalty must be part of the loss before "
    "`backward()`, and still be a tensor with its gradient.",
)
NO_DATA = Mistake("cross-entropy has no effect", "The step follows the penalty alone.")
SUBTRACTED = Mistake("penalty subtracted", "Subtracting a penalty rewards large weights.")
RESCALED = Mistake(
    "penalty rescaled",
    "You used the other convention: some lessons divide the penalty by the batch size, or multiply "
    "it by a strength here. `penalty(model)` already holds its strength.",
)
SUMMED_LOSS = Mistake(
    "cross-entropy summed", "Use the mean over the rows, or the batch size changes the balance."
)
UPHILL = Mistake("uphill", "The optimizer lowers what it is given, so do not negate the loss.")
STEP_SIZE = Mistake(
    "whole loss rescaled",
    "The direction is right and the size is not. Do not scale, clip or repeat.",
)
SOFTMAX_TWICE = Mistake(
    "softmax before cross-entropy",
    "PyTorch's cross-entropy takes raw scores and applies softmax itself.",
)
NLL_ON_SCORES = Mistake(
    "likelihood loss on raw scores",
    "`nll_loss` expects log-probabilities; the model gives raw scores.",
)
OTHER_LOSS = Mistake(
    "another loss", "The step does not follow the mean cross-entropy over all of X."
)
OTHER_PENALTY = Mistake(
    "another penalty", "Use the `penalty` argument as it is, not one of your own."
)
PILED_UP = Mistake(
    "gradients pile up", "`backward()` adds to the last call's gradients. Clear them."
)
EVAL_STEP = Mistake("trains in eval mode", "In eval mode dropout is off, so it would never act.")
PENALTY_CALL = Mistake(
    "penalty misused", "`penalty` is a function, and its one argument is the model."
)
LOSS_CLASS = Mistake(
    "loss class called as a function",
    "`nn.CrossEntropyLoss` is a class: make an instance and call that, or use the function in `F`.",
)
LOSS_ARGUMENTS = Mistake(
    "wrong arguments to the loss",
    "Cross-entropy takes the raw scores first, then the integer labels.",
)
NO_GRAPH = Mistake(
    "loss without a graph", "`backward()` needs the loss tensor itself, with gradients on."
)
STEP_ERRORS = {
    "'function'": PENALTY_CALL,
    "no attribute 'parameters'": PENALTY_CALL,
    "penalty()": PENALTY_CALL,
    "Boolean value of Tensor": LOSS_CLASS,
    "does not require grad": NO_GRAPH,
    "no attribute 'backward'": NO_GRAPH,
    "arget": LOSS_ARGUMENTS,
    "expected scalar type": LOSS_ARGUMENTS,
}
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


def _steps(env: Session, calls: int, penalized: bool = True) -> list[Step]:
    rng = env.rng()
    classes, quartic = int(rng.integers(3, 6)), rng.uniform(0.5, 0.9) * penalized
    before = (rng.uniform(0.5, 1.3, (classes, 5)) * rng.choice([-1, 1], (classes, 5))).astype("f4")
    sizes = [int(rng.integers(5, 12)), 300, 4][:calls]
    batches = [(rng.normal(size=(n, 4)).astype("f4"), rng.integers(classes, size=n)) for n in sizes]
    start = {"weight": before[:, :-1], "bias": before[:, -1]}
    with explained(STEP_ERRORS):
        seen = probes.take_steps(env, start, batches, RATE, quartic)
    steps = []
    for (X, y), call in zip(batches, seen, strict=True):
        after = np.column_stack([call["after"]["weight"], call["after"]["bias"]]).astype(float)
        rows, truth = np.column_stack([X, np.ones(len(X))]), np.eye(classes)[y]
        chances = _softmax(rows @ before.T)
        twice = _softmax(chances) - truth
        twice = chances * (twice - (twice * chances).sum(axis=1, keepdims=True))
        data, *wrong = (error.T @ rows / len(y) for error in (chances - truth, twice, -truth))
        losses = list(zip(wrong, (SOFTMAX_TWICE, NLL_ON_SCORES), strict=True))
        followed, penalty = (before - after) / RATE, 4 * quartic * before**3
        steps.append(Step(followed, data, penalty, losses, len(y), call["steps"], call["modes"]))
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
        return NO_MOVE if step.steps else NO_STEP
    if step.steps != 1:
        return MANY_STEPS if step.steps else OWN_UPDATE
    rivals = [
        (data, NO_PENALTY),
        (penalty, NO_DATA),
        (data - penalty, SUBTRACTED),
        (step.rows * data + penalty, SUMMED_LOSS),
        (-data - penalty, UPHILL),
        (penalty - data, UPHILL),
        *[(other + penalty, mistake) for other, mistake in step.wrong_losses],
    ]
    for gradient, mistake in rivals:
        if _alike(followed, gradient):
            return mistake
    if _multiple(followed, data + penalty):
        return STEP_SIZE
    if penalty.any() and _multiple(followed - data, penalty):
        return RESCALED
    # A classification loss's gradient adds up to 0 over the classes, and a penalty's does not.
    return OTHER_LOSS if _alike(followed.sum(axis=0), penalty.sum(axis=0)) else OTHER_PENALTY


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
    expect(all(step.modes), "The model arrived in training mode and ran in eval mode.", EVAL_STEP)


def follows_cross_entropy(env: Session) -> None:
    (step,) = _steps(env, 1, penalized=False)
    mistake = _wrong_step(step)
    if mistake is NO_MOVE:  # with a penalty to follow, it may move after all
        mistake = _wrong_step(_steps(env, 1)[0])
    _expect_step(step, "a call whose penalty is always 0", mistake)


def follows_penalty(env: Session) -> None:
    (step,) = _steps(env, 1)
    _expect_step(step, "a call with a penalty", _wrong_step(step))


def starts_afresh(env: Session) -> None:
    first, *later = _steps(env, 3)
    piled = _alike(later[0].followed, first.followed + later[0].data + later[0].penalty)
    for number, step in enumerate(later, 2):
        mistake = PILED_UP if piled and first.followed.any() else _wrong_step(step)
        _expect_step(step, f"call {number} ({step.rows} rows)", mistake)
