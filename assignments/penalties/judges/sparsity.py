"""The rules of `sparsity`."""

from collections.abc import Iterable

import numpy as np

from reglab.checks import Failure, Mistake, Session, close

from .. import probes
from .common import COUNT, PERCENT, ROUNDED, explained, matching
from .norm_mistakes import BUFFERS, MODEL_ERRORS, NO_BIASES, ONE_PART, SHARED_TWICE, STRUCTURE
from .samples import MODELS, sizes_and_signs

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


def counts_zeros(env: Session, layout: str, tiny: bool = False) -> None:
    rng = env.rng()
    sizes, signs = sizes_and_signs(rng, layout, False)
    zeros = {name: int(rng.integers(1, size.size // 3 + 2)) for name, size in sizes.items()}
    # Counts at which no two mistakes give the same fraction.
    if layout == "network":
        zeros = dict(zip(sizes, (int(rng.choice([8, 11, 14])), 3, 2, 1), strict=True))
    elif layout == "layer":
        zeros, signs = {"0.weight": 1}, {"0.weight": np.array([[1, -1, -1], [-1, 1, 1]])}
    elif layout == "tied":
        zeros = dict(zip(sizes, (int(rng.integers(5, 9)), 1, 1), strict=True))
    for name, size in sizes.items():
        size.flat[: zeros[name]] = 0
        if tiny and size.ndim == 2:
            size.flat[-1] = 1e-30
    values = {name: signs[name] * sizes[name] for name in sizes}
    with explained(MODEL_ERRORS):
        actual = probes.count_zeros(env, layout, values)
    count, total = sum(zeros.values()), sum(size.size for size in sizes.values())
    if close(actual, count / total, rtol=0, atol=2.5e-7):  # several float32 roundings
        return

    def share(names: Iterable[str]) -> float:
        pairs = [(zeros[name], sizes[name].size) for name in names]
        return sum(count for count, _ in pairs) / sum(size for _, size in pairs)

    names, wanted = list(sizes), count / total
    rivals = [
        (wanted, ROUNDED),  # near, but not near enough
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
        *[(round(wanted, digits), ROUNDED) for digits in (0, 2, 3, 4)],
    ]
    also = " and two more are ±1e-30" * tiny
    cause = matching(actual, rivals) or (STRUCTURE if layout == "nested" else None)
    raise Failure(
        f"In {MODELS[layout]}, {count} of the {total} values are 0{also}. "
        f"You returned {actual:.8g}; it should be {wanted:.8g}.",
        SHARED_TWICE if layout == "tied" and cause is not ROUNDED else cause,
    )
