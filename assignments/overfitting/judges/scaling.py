"""The rules of `standardize`."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reglab.checks import (
    Failure,
    Mistake,
    Raised,
    Session,
    close,
    expect,
)

from .. import probes
from .common import INPUT_CHANGED, SWAPPED, first_true, show

NOT_FLOAT32 = Mistake("not float32 tensors", "Convert both results: torch's layers want float32.")
NUMPY_INPUT = Mistake("inputs taken for tensors", "`train` and `valid` arrive as NumPy arrays.")
RESHAPED = Mistake("shape changed", "Each result keeps all the rows and columns of its input.")
POOLED = Mistake(
    "validation rows in the statistics",
    "The mean and sd come from the training rows alone. Held-out rows must not shape anything.",
)
REFITTED = Mistake(
    "scaler refitted on validation",
    "The validation rows were centred on their own mean. Reuse the training rows' mean and sd, "
    "so that a value means the same to the model in both sets.",
)
WRONG_AXIS = Mistake("wrong axis", "Each column needs its own mean and sd, taken down the rows.")
MIN_MAX = Mistake("min-max scaling", "This maps to 0..1. Standardizing gives mean 0 and sd 1.")
NOT_CENTRED = Mistake("not centred", "After scaling, each training column should have mean 0.")
VARIANCE = Mistake("divided by the variance", "The sd is the square root of the variance.")
WRONG_SPREAD = Mistake("not divided by the sd", "Each training column should end up with sd 1.")
VALID_SCALE = Mistake(
    "validation scaled differently",
    "Give the validation rows exactly the shift and the scale that the training rows got.",
)
CLIPPED = Mistake("values clipped", "Only shift and scale. Far-out values stay far out.")
ZERO_SD = Mistake(
    "division by a zero sd", "A constant column has sd 0. Divide it by something else."
)
SD_FLOOR = Mistake("small sd replaced", "A small sd is still the sd. Guard only against one of 0.")
GUARD_TOO_WIDE = Mistake(
    "constant column affects the others", "Treat only the constant column specially."
)

# Mean 0 and population sd 1, and skewed, so that the median is no substitute for the mean.
STANDARD = np.array([2, 0.5, -0.5, -0.5, -0.5, -1])


class Table:
    """Raw rows, made from the scores that standardizing should give back."""

    def __init__(self, means: ArrayLike, sds: ArrayLike, valid_scores: ArrayLike) -> None:
        self.sds, self.valid_scores = np.array(sds, float), np.array(valid_scores, float)
        self.train_scores = np.stack([np.roll(STANDARD, k) for k in range(len(self.sds))], axis=1)
        self.train = self.train_scores * self.sds + means
        self.valid = self.valid_scores * self.sds + means


def scaled(env: Session, train: np.ndarray, valid: np.ndarray) -> dict[str, Any]:
    try:
        return probes.scale(env, train, valid)
    except Raised as error:
        if "argument 'dim'" in error.detail or "'numpy.ndarray' object has no" in error.detail:
            error.because(NUMPY_INPUT)
        elif "broadcast" in error.detail:
            error.because(WRONG_AXIS)
        raise


def scaled_values(env: Session, train: np.ndarray, valid: np.ndarray) -> list[np.ndarray]:
    out = scaled(env, train, valid)["out"]
    shapes, wanted = [each.shape for each in out], [train.shape, valid.shape]
    seen = f"Inputs of shapes {wanted} came back with shapes {shapes}."
    expect(shapes == wanted, seen, SWAPPED if shapes[::-1] == wanted else RESHAPED)
    return out


def wrong_columns(out: np.ndarray, scores: np.ndarray) -> list[int]:
    """The columns that miss their scores, under whichever sd convention fits better."""
    sample = math.sqrt(1 - 1 / len(STANDARD))
    fits = [np.isclose(out, scores * k, rtol=5e-3, atol=2e-3).all(axis=0) for k in (1, sample)]
    return np.flatnonzero(~max(fits, key=np.sum)).tolist()


def is_zero(values: ArrayLike) -> bool:
    return bool(np.all(np.abs(values) < 1e-3))


def expect_columns(
    rows: str, raw: np.ndarray, out: np.ndarray, scores: np.ndarray, mistake: Mistake
) -> None:
    for k in wrong_columns(out, scores):
        raise Failure(
            f"The {rows} column {show(raw[:, k])} became {show(out[:, k])}. With the training "
            f"rows' mean and population sd it becomes {show(scores[:, k])}.",
            mistake,
        )


def scales_training_rows(env: Session, table: Table) -> None:
    train, valid = scaled_values(env, table.train, table.valid)
    centred, spread = is_zero(train.mean(axis=0)), train.std(axis=0)
    signs = {
        POOLED: is_zero(np.vstack([train, valid]).mean(axis=0)) and not centred,
        WRONG_AXIS: is_zero(train.mean()) and not centred,
        MIN_MAX: is_zero(train.min(axis=0)) and is_zero(train.max(axis=0) - 1),
        NOT_CENTRED: not centred,
        VARIANCE: is_zero(np.ptp(spread * table.sds)),
    }
    mistake = first_true(signs, WRONG_SPREAD)
    expect_columns("training", table.train, train, table.train_scores, mistake)


def scales_narrow_column(env: Session, sd: float) -> None:
    """Loose, for an sd near 0.004, so that any usual epsilon passes."""
    table = Table([0], [sd], [[1], [2]])
    spread = scaled_values(env, table.train, table.valid)[0].std()
    expect(spread > 0.55, f"A column with sd {sd:g} came out with sd {spread:.2g}.", SD_FLOOR)


def scales_validation_rows(env: Session, table: Table) -> None:
    train, valid = scaled_values(env, table.train, table.valid)
    near = np.abs(table.valid_scores) < 3
    signs = {
        REFITTED: is_zero(valid.mean(axis=0)),
        POOLED: is_zero(np.vstack([train, valid]).mean(axis=0)),
        CLIPPED: not wrong_columns(valid * near, table.valid_scores * near),
    }
    mistake = first_true(signs, VALID_SCALE)
    expect_columns("validation", table.valid, valid, table.valid_scores, mistake)
    together = np.vstack([table.train_scores, table.valid_scores])
    expect(
        wrong_columns(train, table.train_scores)
        or not wrong_columns(np.vstack([train, valid]), together),
        "One result was divided by the population sd, and the other by the sample sd.",
        VALID_SCALE,
    )


def survives_constant_column(env: Session, table: Table, constant: int) -> None:
    before = np.vstack(scaled_values(env, table.train, table.valid))
    train, valid = (np.insert(rows, 1, constant, axis=1) for rows in (table.train, table.valid))
    valid[0, 1] += 1
    out = np.vstack(scaled_values(env, train, valid))
    expect(
        np.isfinite(out[:, 1]).all(),
        f"A column that is {constant} in every training row, and {constant + 1} in one validation "
        f"row, became {show(out[:, 1])} (training rows first).",
        ZERO_SD,
    )
    expect(
        close(np.delete(out, 1, axis=1), before, 5e-3, 2e-3),
        "Adding a constant column changed how the other columns were scaled.",
        GUARD_TOO_WIDE,
    )


def returns_float32(env: Session, table: Table) -> None:
    kinds = scaled(env, table.train, table.valid)["kinds"]
    seen = f"For float64 arrays, the results were: {', '.join(kinds)}."
    expect(kinds == ["Tensor of float32"] * 2, seen, NOT_FLOAT32)


def leaves_arrays_alone(env: Session, table: Table) -> None:
    for dtype in ("float64", "float32"):
        given = table.train.astype(dtype), table.valid.astype(dtype)
        after = scaled(env, *given)["inputs"]
        for name, old, new in zip(("train", "valid"), given, after, strict=True):
            seen = f"The {dtype} array `{name}` went in as {show(old)} and was left as {show(new)}."
            expect(close(new, old), seen, INPUT_CHANGED)
