"""The rules of `soft_threshold`."""

import numpy as np

from reglab.checks import Mistake, Session, close, expect, values_picture

from .. import probes
from ..probes import Values
from .common import explained, matching, shown

HARD = Mistake(
    "hard threshold",
    "This is hard thresholding, which leaves large values as they are. "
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
NAN_AT_ZERO = Mistake("0 divided by 0", "A value can be 0, and so can `amount`. Avoid dividing.")
SNAPPED = Mistake("tiny survivor zeroed", "Only `amount` decides what becomes 0. Add no tolerance.")
SHRUNK_TWICE = Mistake(
    "judged after shrinking", "Decide what becomes 0 from the values as they came in."
)
VIEWED = Mistake(
    "view of a transposed tensor",
    "`view` fails on some tensors, such as transposed ones. There is no need to flatten.",
)
SHRINK_ERRORS = {"Boolean value of Tensor": PYTHON_IF, "view size is not compatible": VIEWED}


def _shrink(env: Session, weights: np.ndarray, amount: float) -> Values:
    with explained(SHRINK_ERRORS):
        seen = probes.shrink(env, weights.astype("f4"), amount)
    said = f"Shape {weights.shape} went in, and {seen['out'].shape} came out."
    expect(seen["out"].shape == weights.shape, said, RESHAPED)
    return seen


def _misshrunk(out: np.ndarray, weights: np.ndarray, wanted: np.ndarray, amount: float) -> Mistake:
    signs = np.sign(weights)
    rivals = [(weights, HARD), (signs * wanted, LOST_SIGN), (signs * amount, CLIPPED)]
    mistake = matching(out, [*rivals, (weights * (1 - amount), PROPORTIONAL)])
    return mistake or (ONE_SIDED if close(out[signs > 0], wanted[signs > 0]) else WRONG_AMOUNT)


def shrinks_large_values(env: Session) -> None:
    rng = env.rng()
    amount, signs = round(rng.uniform(0.15, 0.45), 2), np.array([1, -1, -1, 1])
    wanted = signs * rng.uniform(0.6, 3, 4).round(1)
    weights = wanted + signs * amount
    out = _shrink(env, weights, amount)["out"]
    mistake = _misshrunk(out, weights, wanted, amount)
    seen = f"With amount {amount}, {shown(weights)} became {shown(out)}"
    expect(close(out, wanted), f"{seen}; it should become {shown(wanted)}.", mistake)


def zeroes_small_values(env: Session) -> None:
    rng = env.rng()
    amount = int(rng.integers(9, 16)) / 8  # exact in float32, so that the edge is fair
    small = amount * np.append(rng.uniform(-0.98, 0.98, 200), [0, 1])
    out = _shrink(env, np.append(small, [3 * amount, -3 * amount]), amount)["out"].copy()
    if abs(out[-3]) < 1e-6:  # at the very edge, a formula that divides can be off by a rounding
        out[-3] = 0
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
    for shape in ((3, 4), (2, 2, 3)):
        amount, signs = rng.uniform(1e-4, 3e-4), np.resize([1, -1, -1], shape)
        wanted = signs * rng.uniform(4e-4, 1e-3, shape)
        weights = wanted + signs * amount
        seen = _shrink(env, weights, amount)
        expect(close(seen["after"], weights), "The tensor that went in was changed.", IN_PLACE)
        out, worst = seen["out"], np.abs(seen["out"] - wanted).argmax()
        said = f"With amount {amount:.3g}, {weights.flat[worst]:.3g} became {out.flat[worst]:.3g}"
        mistake = _misshrunk(out, weights, wanted, amount)
        expect(close(out, wanted), f"{said}; it should be {wanted.flat[worst]:.3g}.", mistake)
    amount = round(rng.uniform(0.5, 1.5), 1)
    wanted = amount * np.array([0.3, -0.6])  # survivors that end up within `amount` of zero
    weights = wanted + np.array([amount, -amount])
    out = _shrink(env, weights, amount)["out"]
    said = f"With amount {amount}, {shown(weights)} became {shown(out)}, not {shown(wanted)}."
    expect(close(out, wanted), said, SHRUNK_TWICE)
    weights = np.array([*rng.uniform(0.5, 2, 2).round(2) * [1, -1], 0, 1e-10])
    out = _shrink(env, weights, 0.0)["out"]
    said = f"With amount 0, {shown(weights)} became {shown(out)}; nothing should change."
    expect(close(out, weights), said, NAN_AT_ZERO if np.isnan(out).any() else WRONG_AMOUNT)
    expect(out[-1], said, SNAPPED)
