"""What the judges of this homework share."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from reglab.checks import (
    Mistake,
    close,
)

SD_LIMIT = 6.5  # chance alone goes this far less than once in a billion runs
SWAPPED = Mistake("results swapped", "Return the training rows first, then the validation rows.")
INPUT_CHANGED = Mistake(
    "input changed",
    "Operators such as `-=` overwrite the caller's data, and so do methods ending in `_`. "
    "A tensor made from an array can share its memory.",
)
NOT_INT = Mistake("not an int", "Return a plain whole number.")
BROADCAST = Mistake(
    "(N,) against (N, 1)",
    "A flat tensor and a column broadcast to an N x N table, comparing every prediction with "
    "every target. Keep both in the same shape.",
)


def resembling(seen: ArrayLike, suspects: Mapping[Mistake, ArrayLike], other: Mistake) -> Mistake:
    """The first mistake that would give what was seen."""
    return next((name for name, gives in suspects.items() if close(seen, gives, 1e-3)), other)


def first_true(signs: Mapping[Mistake, object], other: Mistake) -> Mistake:
    return next((name for name, sign in signs.items() if sign), other)


def show(values: ArrayLike) -> str:
    flat = np.ravel(values)
    return f"[{', '.join(f'{value:.4g}' for value in flat[:12])}{', ...' * (len(flat) > 12)}]"
