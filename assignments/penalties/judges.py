"""The rules of the penalty exercises, and the mistakes that break them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reglab.checks import Mistake, Raised, Session, close, expect, values_picture

from . import probes
from .probes import Values

Rivals = list[tuple[Any, Mistake]]  # what each known mistake would have given


def matching(actual: Any, rivals: Iterable[tuple[Any, Mistake]]) -> Mistake | None:
    return next((mistake for value, mistake in rivals if close(actual, value, atol=1e-5)), None)


@contextmanager
def explained(errors: Mapping[str, Mistake]) -> Iterator[None]:
    """Name the mistake behind an exception whose text holds one of these phrases."""
    try:
        yield
    except Raised as raised:
        known = (mistake for phrase, mistake in errors.items() if phrase in raised.detail)
        raised.mistake = next(known, raised.mistake)
        raise


def shown(values: Any) -> str:
    return str(np.round(np.asarray(values, float), 4).tolist())


# l1_norm, l2_norm and ridge_penalty

NO_ABS = Mistake("signs kept", "Negative values cancel positive ones. A norm counts sizes only.")
LATE_ABS = Mistake(
    "summed too early", "The values were added while they still had signs. Treat each one first."
)
MEAN = Mistake(
    "mean, not sum",
    "You used the other convention: some lessons average. Here the terms are added up, so that "
    "each weight feels the same pull however large the model is.",
)
SQUARED_L1 = Mistake("L1 squared", "Nothing is squared in the L1 norm.")
ROOT_OF_L1 = Mistake("root of L1", "A root goes with squares, and only the L2 norm has both.")
OTHER_NORM = Mistake("the other norm", "L1 is made of absolute values, and L2 of squares.")
MATRIX_NORM = Mistake(
    "matrix norm",
    "On a 2-D tensor, `linalg.norm` with an order means a matrix norm (the largest column sum, or "
    "the largest singular value). Treat the weights as one long list of numbers.",
)
NO_ROOT = Mistake(
    "root left out",
    "You used the other convention: many lessons say 'L2' for the sum of squares. "
    "The norm is a length, so it ends with a square root.",
)
EARLY_ROOT = Mistake(
    "root of each square", "A root undoes its own square. Take one root, after all the adding."
)
TENSOR_NORMS = Mistake(
    "sum of tensor norms",
    "Each tensor got a root of its own, and lengths do not add up like that. "
    "Pool the squares of the whole model.",
)
UNSQUARED = Mistake(
    "root taken for ridge",
    "You used the other convention: some lessons call the L2 norm itself ridge or weight decay. "
    "Ridge has no root, which is what makes its pull proportional to the weight.",
)
NO_HALF = Mistake(
    "half left out",
    "You used the other convention. Here the penalty is halved, so that `strength` means the same "
    "as an optimizer's `weight_decay`.",
)
NO_STRENGTH = Mistake("strength unused", "The result does not follow the `strength` argument.")
STRENGTH_MISPLACED = Mistake(
    "strength misplaced", "The penalty is proportional to `strength`. Check brackets and operators."
)
NO_BIASES = Mistake(
    "biases left out",
    "You used the other convention: many lessons leave biases out. Here every parameter counts.",
)
ONE_PART = Mistake(
    "part of the model only",
    "Only the first or last part of the model counted. Look for a `return` inside the loop, a "
    "total that is overwritten, or a layer picked by hand.",
)
STRUCTURE = Mistake(
    "assumes a layout",
    "Models can be nested, and not only Linear layers have parameters. "
    "Ask the model itself for all of them.",
)
REPEATED = Mistake(
    "counted more than once", "A module's `parameters()` already includes those of all its parts."
)
BUFFERS = Mistake(
    "buffers counted",
    "`state_dict()` also holds buffers, such as running means. They do not count.",
)
NOT_SCALAR = Mistake("not one number", "Reduce each tensor to one number before combining them.")
PLAIN_NUMBER = Mistake(
    "plain number",
    "`.item()`, `float()` and `math` give a plain number. Added to a loss, it changes what is "
    "printed and trains nothing. Stay with tensors.",
)
DETACHED = Mistake(
    "no gradient",
    "The value is cut off from the parameters, so training would ignore it. `.data`, `.detach()`, "
    "`no_grad`, `state_dict()`, NumPy and `torch.tensor(...)` all do that.",
)
BENT_GRADIENT = Mistake(
    "partly detached", "The value is right, but part of the formula is hidden from autograd."
)
NAN_AT_ZERO = Mistake(
    "NaN gradient at zero",
    "A square root has no finite slope at 0, and single weights and whole bias vectors are often "
    "0. Do not take a root of each value or each tensor.",
)
CHANGES_MODEL = Mistake(
    "changes the model",
    "Measuring should leave the model alone: no in-place operation (its name ends in `_`) on a "
    "parameter, and no `backward()`, which is the training step's job.",
)
STALE = Mistake("remembers earlier calls", "Start from nothing on each call: the weights move.")
INTEGER_TOTAL = Mistake(
    "integer total", "A tensor made from `0` holds integers; it cannot take floats."
)
L1_LOSS = Mistake("loss class as a norm", "A loss class compares two tensors. A norm looks at one.")
NOT_TENSORS = Mistake(
    "not looping over tensors",
    "`parameters()` yields tensors one at a time, and `named_parameters()` yields (name, tensor) "
    "pairs. Neither is a tensor itself.",
)
UNEQUAL_SHAPES = Mistake(
    "shapes differ", "The parameters have different shapes. Flatten or reduce each before joining."
)
MODEL_ERRORS = {
    "can't be cast to the desired output type": INTEGER_TOTAL,
    "argument: 'target'": L1_LOSS,
    "leaf Variable that requires grad": CHANGES_MODEL,
    "backward through the graph a second time": CHANGES_MODEL,
    "Can't call numpy()": DETACHED,
    "no attribute 'weight'": STRUCTURE,
    "no attribute 'bias'": STRUCTURE,
    "'Nested' object": STRUCTURE,
    "'tuple' object": NOT_TENSORS,
    "generator": NOT_TENSORS,
    "same number of dimensions": UNEQUAL_SHAPES,
    "to be equal size": UNEQUAL_SHAPES,
    "must match the size": UNEQUAL_SHAPES,
}
MODELS = {
    "layer": "Linear(3, 2) without a bias",
    "network": "Linear(5, 4), ReLU, Linear(4, 3)",
    "nested": "a model with nested layers, a BatchNorm and a parameter of its own",
}


@dataclass(frozen=True)
class Sample:
    """A model made backwards, from what each value is to contribute, so the answer is known."""

    layout: str
    values: Values
    terms: Values
    finish: Callable[[float], float]  # from the total of the terms to the answer
    slope: Callable[[np.ndarray], np.ndarray]
    rivals: Callable[["Sample"], Rivals]
    extra: tuple[float, ...] = ()

    def over(self, counts: Callable[[str], bool]) -> float:
        return self.finish(sum(terms.sum() for name, terms in self.terms.items() if counts(name)))

    @property
    def answer(self) -> float:
        return self.over(lambda _: True)

    @property
    def flat(self) -> np.ndarray:
        return np.concatenate([values.ravel() for values in self.values.values()])

    def __str__(self) -> str:
        model = MODELS[self.layout]
        if self.layout == "layer":
            model = f"the weights {shown(self.values['0.weight'])}"
        return model + "".join(f" at strength {strength:g}" for strength in self.extra)


Maker = Callable[[np.random.Generator, str, bool], Sample]


def _sizes_and_signs(rng: np.random.Generator, layout: str, zeros: bool) -> tuple[Values, Values]:
    sizes, signs = {}, {}
    for name, shape in probes.SHAPES[layout].items():
        sizes[name] = rng.uniform(0.2, 2.8, shape).round(2)
        signs[name] = rng.permutation(np.resize([-1, -1, 1], shape).ravel()).reshape(shape)
        if zeros:
            sizes[name].flat[: None if name == "0.bias" else 1] = 0
    return sizes, signs


def l1(rng: np.random.Generator, layout: str, zeros: bool) -> Sample:
    sizes, signs = _sizes_and_signs(rng, layout, zeros)
    values = {name: signs[name] * sizes[name] for name in sizes}
    return Sample(layout, values, sizes, float, np.sign, _l1_rivals)


def _from_squares(rng: np.random.Generator, layout: str, zeros: bool) -> tuple[Values, Values]:
    squares, signs = _sizes_and_signs(rng, layout, zeros)
    return {name: signs[name] * np.sqrt(squares[name]) for name in squares}, squares


def l2(rng: np.random.Generator, layout: str, zeros: bool) -> Sample:
    values, squares = _from_squares(rng, layout, zeros)
    length = math.sqrt(sum(map(np.sum, squares.values())))
    return Sample(layout, values, squares, math.sqrt, lambda value: value / length, _l2_rivals)


def ridge(rng: np.random.Generator, layout: str, zeros: bool) -> Sample:
    values, squares = _from_squares(rng, layout, zeros)
    pull = round(rng.uniform(0.05, 0.4), 3)
    finish, slope = (lambda total: 0.5 * pull * total), (lambda value: pull * value)
    return Sample(layout, values, squares, finish, slope, _ridge_rivals, (pull,))


def _l1_rivals(sample: Sample) -> Rivals:
    flat, answer = sample.flat, sample.answer
    return [
        (flat.sum(), NO_ABS),
        (abs(flat.sum()), LATE_ABS),
        (sum(abs(values.sum()) for values in sample.values.values()), LATE_ABS),
        (answer**2, SQUARED_L1),
        (answer**0.5, ROOT_OF_L1),
        (flat @ flat, OTHER_NORM),
        (math.hypot(*flat), OTHER_NORM),
        (sum(np.linalg.norm(values, 1) for values in sample.values.values()), MATRIX_NORM),
    ]


def _l2_rivals(sample: Sample) -> Rivals:
    sizes = math.fsum(map(abs, sample.flat))
    return [
        (sample.answer**2, NO_ROOT),
        (sample.answer**2 / 2, NO_ROOT),
        (sizes, EARLY_ROOT),
        *_square_rivals(sample),
        (sizes**0.5, ROOT_OF_L1),
    ]


def _ridge_rivals(sample: Sample) -> Rivals:
    strength, total = sample.extra[0], sample.flat @ sample.flat
    misplaced = (strength**2 / 2, strength**2 / 4, 2 * strength, 0.5 / strength)
    return [
        (2 * sample.answer, NO_HALF),
        (sample.finish(total**0.5), UNSQUARED),
        (strength * total**0.5, UNSQUARED),
        (total / 2, NO_STRENGTH),
        (total, NO_STRENGTH),
        *[(factor * total, STRENGTH_MISPLACED) for factor in misplaced],
        (strength / 2 + total, STRENGTH_MISPLACED),
        (strength / 2 / total, STRENGTH_MISPLACED),
        *[(usual / 2 * total, NO_STRENGTH) for usual in (0.01, 0.001)],
        (sample.finish(math.fsum(map(abs, sample.flat))), OTHER_NORM),
        *_square_rivals(sample),
    ]


def _square_rivals(sample: Sample) -> Rivals:
    tensors = sample.values.values()
    return [
        (sample.finish(sample.flat.sum() ** 2), LATE_ABS),
        (sample.finish(sum(np.linalg.norm(values, 2) ** 2 for values in tensors)), MATRIX_NORM),
        (
            sample.finish(sum(terms.sum() ** 0.5 for terms in sample.terms.values()) ** 2),
            TENSOR_NORMS,
        ),
    ]


def _coverage_rivals(sample: Sample) -> Rivals:
    names, terms = list(sample.terms), sample.terms.values()
    total = sum(map(np.sum, terms))
    parts = (names[:1], names[-1:], names[:2], names[-2:], names[:-2])
    return [
        (sample.finish(sum(map(np.mean, terms))), MEAN),
        (sample.finish(total / sample.flat.size), MEAN),
        (sample.finish(total / len(names)), MEAN),
        (sample.over(lambda name: "bias" not in name), NO_BIASES),
        *[(sample.over(part.__contains__), ONE_PART) for part in parts if part],
        (sample.over(lambda name: name.startswith(("body.0", "head"))), STRUCTURE),
        (sample.over(lambda name: name != "gain"), STRUCTURE),
        (sample.finish(2 * total), REPEATED),
        (sample.finish(total + sum(probes.BUFFER_VALUES)), BUFFERS),
    ]


def _misreading(sample: Sample, value: np.ndarray) -> Mistake | None:
    if value.size != 1:
        return NOT_SCALAR
    return matching(value.item(), sample.rivals(sample) + _coverage_rivals(sample))


def _is_right(sample: Sample, value: np.ndarray) -> bool:
    return close(value.ravel(), [sample.answer])


def _evaluate(env: Session, *samples: Sample) -> list[Any]:
    states = [sample.values for sample in samples]
    with explained(MODEL_ERRORS):
        return probes.evaluate(env, samples[0].layout, states, list(samples[0].extra))


def _differentiate(env: Session, sample: Sample) -> Any:
    with explained(MODEL_ERRORS):
        return probes.differentiate(env, sample.layout, sample.values, list(sample.extra))


def _expect_value(env: Session, sample: Sample) -> None:
    value = _evaluate(env, sample)[0]["value"]
    if not _is_right(sample, value):
        got = f"{value.item():.6g}" if value.size == 1 else f"a tensor of shape {value.shape}"
        seen = f"For {sample}, you returned {got}; it should be {sample.answer:.6g}."
        expect(False, seen, _misreading(sample, value))


def has_value(env: Session, make: Maker, *layouts: str) -> None:
    for layout in layouts:
        _expect_value(env, make(env.rng(), layout, False))


def follows_strength(env: Session) -> None:
    sample, factor = ridge(env.rng(), "network", False), int(env.rng().integers(20, 90))
    strengths = (0, sample.extra[0], factor * sample.extra[0])
    off, low, high = (_evaluate(env, replace(sample, extra=(s,)))[0]["value"] for s in strengths)
    seen = f"Strength 0 gave {shown(off)}; it should switch the penalty off."
    cause = None if _is_right(sample, low) else _misreading(sample, low)
    expect(close(off.ravel(), [0]), seen, cause or NO_STRENGTH)
    seen = (
        f"Strength {strengths[1]:g} gave {shown(low)}, and {factor} times that gave {shown(high)}."
    )
    expect(low.any() and close(high, factor * low), seen, STRENGTH_MISPLACED)


def has_gradient(env: Session, make: Maker, layout: str, zeros: bool = False) -> None:
    sample = make(env.rng(), layout, zeros)
    seen = _differentiate(env, sample)
    expect(seen["tensor"], "You returned a Python number; it should be a tensor.", PLAIN_NUMBER)
    expect(seen["gradients"], "`backward()` on your result reaches no parameter.", DETACHED)
    right = _is_right(sample, seen["value"])
    cause = None if right else _misreading(sample, seen["value"])
    for name, values in sample.values.items():
        said = f"For {sample}, the gradient of `{name}`"
        expect(name in seen["gradients"], f"{said} is missing.", DETACHED if right else cause)
        actual, wanted = seen["gradients"][name].ravel(), sample.slope(values).ravel()
        if zeros:  # L1 has a corner at 0, where several slopes are right
            expect(np.isfinite(actual).all(), f"{said} is not finite at a 0.", NAN_AT_ZERO)
            expect(actual.any() or not wanted.any(), f"{said} is 0.", cause or DETACHED)
            continue
        expect(
            close(actual, wanted, rtol=1e-3),
            f"{said} starts {shown(actual[:3])}; it should start {shown(wanted[:3])}.",
            BENT_GRADIENT if right else cause,
        )


def only_measures(env: Session, make: Maker) -> None:
    sample = make(env.rng(), "network", False)
    larger = replace(sample, values={name: 3 * old for name, old in sample.values.items()})
    first, second, again = _evaluate(env, sample, larger, sample)
    kept = all(close(first["after"].get(name, []), old) for name, old in sample.values.items())
    expect(kept, "The parameters had other values after the call.", CHANGES_MODEL)
    seen = "The call changed the parameters' `.grad` or `.requires_grad`."
    expect(first["graph untouched"], seen, CHANGES_MODEL)
    seen = f"The same weights gave {shown(first['value'])}, and later {shown(again['value'])}."
    expect(
        close(again["value"], first["value"]),
        seen,
        STALE if np.isfinite(first["value"]).all() else None,
    )
    seen = f"The result stayed at {shown(first['value'])} when the weights changed."
    expect(not close(second["value"], first["value"]), seen, STALE)


# penalized_step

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


# soft_threshold

HARD = Mistake(
    "hard threshold",
    "You used the other convention: hard thresholding leaves large values as they are. "
    "Soft thresholding moves those too.",
)
LOST_SIGN = Mistake("sign lost", "A negative value should stay negative as it shrinks.")
ONE_SIDED = Mistake("negative values mishandled", "Towards zero is upwards for a negative value.")
OVERSHOOT = Mistake(
    "overshoots zero", "That is a gradient step on L1, which jumps across zero. Stop at zero."
)
CLIPPED = Mistake("clipped", "That is the part to take away. Return what remains.")
PROPORTIONAL = Mistake(
    "shrinks in proportion", "That is what ridge does. L1 takes the same amount off every value."
)
WRONG_AMOUNT = Mistake(
    "wrong distance", "Each surviving value moves towards zero by `amount` itself."
)
NOT_ZEROED = Mistake(
    "small values survive", "Whatever is within `amount` of zero becomes exactly 0."
)
IN_PLACE = Mistake("input changed", "Return a new tensor, and leave the caller's as it was.")
RESHAPED = Mistake("shape changed", "Work value by value, and keep the tensor's shape.")
PYTHON_IF = Mistake(
    "one decision for a whole tensor",
    "Python's `if` and `max` decide once. Use a tensor operation that decides for each value.",
)
SHRINK_ERRORS = {"Boolean value of Tensor": PYTHON_IF}


def _shrink(env: Session, weights: np.ndarray, amount: float) -> Values:
    with explained(SHRINK_ERRORS):
        seen = probes.shrink(env, weights.astype("f4"), amount)
    said = f"Shape {weights.shape} went in, and {seen['out'].shape} came out."
    expect(seen["out"].shape == weights.shape, said, RESHAPED)
    return seen


def shrinks_large_values(env: Session) -> None:
    rng = env.rng()
    amount, signs = round(rng.uniform(0.15, 0.45), 2), np.array([1, -1, -1, 1])
    wanted = signs * rng.uniform(0.6, 3, 4).round(1)
    weights = wanted + signs * amount
    out = _shrink(env, weights, amount)["out"]
    rivals = [(weights, HARD), (signs * wanted, LOST_SIGN), (signs * amount, CLIPPED)]
    mistake = matching(out, [*rivals, (weights * (1 - amount), PROPORTIONAL)])
    mistake = mistake or (ONE_SIDED if close(out[signs > 0], wanted[signs > 0]) else WRONG_AMOUNT)
    seen = f"With amount {amount}, {shown(weights)} became {shown(out)}"
    expect(close(out, wanted), f"{seen}; it should become {shown(wanted)}.", mistake)


def zeroes_small_values(env: Session) -> None:
    rng = env.rng()
    amount = int(rng.integers(9, 16)) / 8  # exact in float32, so that the edge is fair
    small = amount * np.append(rng.uniform(-0.98, 0.98, 200), [0, 1])
    out = _shrink(env, np.append(small, [3 * amount, -3 * amount]), amount)["out"]
    worst = np.abs(out[:-2]).argmax()
    expect(
        not out[:-2].any(),
        f"With amount {amount}, {small[worst]:.3g} became {out[worst]:.3g}; it should become 0.",
        OVERSHOOT if (out[:-2] * small < 0).any() else NOT_ZEROED,
        values_picture(
            out[:-2], {"where all should be": 0}, f"what values within ±{amount} became"
        ),
    )
    expect(out[-2:].any(), f"With amount {amount}, ±{3 * amount:.3g} became 0 too.", WRONG_AMOUNT)


def shrinks_any_tensor(env: Session) -> None:
    rng = env.rng()
    for shape, amount in (((3, 4), rng.uniform(1e-4, 3e-4)), ((2, 1, 3), 0.0)):
        signs = rng.choice([-1, 1], shape)
        wanted = signs * rng.uniform(1e-4, 1e-3, shape)
        weights = wanted + signs * amount
        seen = _shrink(env, weights, amount)
        expect(close(seen["after"], weights), "The tensor that went in was changed.", IN_PLACE)
        said = f"With amount {amount:.3g}, {weights.flat[0]:.3g} became {seen['out'].flat[0]:.3g}"
        expect(
            close(seen["out"], wanted), f"{said}; it should be {wanted.flat[0]:.3g}.", WRONG_AMOUNT
        )


# sparsity

PERCENT = Mistake("percent", "You used the other convention. Return a fraction, from 0 to 1.")
COUNT = Mistake("count, not fraction", "Divide by how many there are in all.")
DENSITY = Mistake("non-zeros counted", "That is the density. Sparsity is the share of zeros.")
NEARLY_ZERO = Mistake(
    "small counted as zero",
    "You used the other convention: some lessons count whatever is below a tolerance. "
    "Here only exact zeros count.",
)
NEGATIVES = Mistake(
    "negative counted as zero", "A negative weight is as much in use as a positive one."
)
MEAN_OF_SHARES = Mistake(
    "mean of fractions", "A short bias counts as much as a large matrix that way. Pool the counts."
)
ROWS_COUNTED = Mistake("rows counted", "`len` of a matrix is its number of rows, not of values.")
ROUNDED = Mistake("rounded", "Return the exact fraction. Round only when you print.")


def counts_zeros(env: Session, layout: str, tiny: bool = False) -> None:
    rng = env.rng()
    sizes, signs = _sizes_and_signs(rng, layout, False)
    zeros = {name: int(rng.integers(1, size.size // 3 + 2)) for name, size in sizes.items()}
    # Counts at which no two mistakes give the same fraction.
    if layout == "network":
        zeros = dict(zip(sizes, (int(rng.choice([8, 11, 14])), 3, 2, 1), strict=True))
    elif layout == "layer":
        zeros, signs = {"0.weight": 1}, {"0.weight": np.array([[1, -1, -1], [-1, 1, 1]])}
    for name, size in sizes.items():
        size.flat[: zeros[name]] = 0
        if tiny and size.ndim == 2:
            size.flat[-1] = 1e-20
    values = {name: signs[name] * sizes[name] for name in sizes}
    with explained(MODEL_ERRORS):
        actual = probes.count_zeros(env, layout, values)

    def share(names: Iterable[str]) -> float:
        pairs = [(zeros[name], sizes[name].size) for name in names]
        return sum(count for count, _ in pairs) / sum(size for _, size in pairs)

    names, wanted = list(sizes), share(sizes)
    count, total = sum(zeros.values()), sum(size.size for size in sizes.values())
    rivals = [
        ((count + 2 * tiny) / total, NEARLY_ZERO),
        (100 * wanted, PERCENT),
        (count, COUNT),
        (1 - wanted, DENSITY),
        (sum((each <= 0).sum() for each in values.values()) / total, NEGATIVES),
        (share(name for name in names if "bias" not in name), NO_BIASES),
        (np.mean([share([name]) for name in names]), MEAN_OF_SHARES),
        (count / sum(map(len, sizes.values())), ROWS_COUNTED),
        (share(names[:1]), ONE_PART),
        (share(names[-1:]), ONE_PART),
        ((count + probes.BUFFER_VALUES.count(0)) / (total + len(probes.BUFFER_VALUES)), BUFFERS),
        *[(round(wanted, digits), ROUNDED) for digits in (0, 2, 3)],
    ]
    also = " and two more are ±1e-20" * tiny
    expect(
        close(actual, wanted, rtol=1e-5),
        f"In {MODELS[layout]}, {count} of the {total} values are 0{also}. "
        f"You returned {actual:.6g}; it should be {wanted:.6g}.",
        matching(actual, rivals) or (STRUCTURE if layout == "nested" else None),
    )
