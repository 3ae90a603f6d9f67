"""The rules of `accuracy`."""

from dataclasses import dataclass

import numpy as np

from reglab.checks import Mistake, Session, close, expect
from reglab.topics.penalties.judges.common import COUNT, PERCENT, ROUNDED, explained, matching

from .. import probes

ERROR_RATE = Mistake("error rate", "That is the fraction that is wrong.")
WRONG_AXIS = Mistake(
    "wrong axis",
    "The scores have one row per trial and one column per class. Find the best column in each row.",
)
LOWEST_SCORE = Mistake(
    "lowest score chosen", "The model's answer is the class with the highest score."
)
NEVER_RIGHT = Mistake(
    "no row counted",
    "For each row, compare the label with the position of that row's highest score: not with the "
    "score itself, and not with one position for the whole table. Divide with `/`, not `//`.",
)
CUT_OFF = Mistake(
    "cut-off on the scores",
    "Raw scores are not probabilities. The highest wins, however low it is.",
)
SQUASHED = Mistake(
    "scores squashed", "A sigmoid, tanh or clamp makes large scores equal. Compare the raw ones."
)
ALL_PAIRS = Mistake(
    "every pair compared",
    "A column compared with a 1-D tensor broadcasts to a square table. Keep both sides 1-D.",
)
DENOMINATOR = Mistake("wrong denominator", "Divide the number of right rows by the number of rows.")
BATCHES = Mistake(
    "rows weighted unequally",
    "Every row counts once. If you work in batches, use them all and add up the hits: "
    "a mean of batch means overweights a short last batch.",
)
PER_CLASS = Mistake(
    "balanced accuracy",
    "That is balanced accuracy. Here each row counts equally, not each class.",
)
FIXED_SHAPE = Mistake(
    "assumes a shape", "There may be one row, or two classes, or many. A bare `squeeze()` is risky."
)
NO_EVAL = Mistake(
    "not in eval mode",
    "Dropout stays on until the model and all its layers are put in eval mode. "
    "`no_grad` does not do that.",
)
TENSOR_RESULT = Mistake("tensor, not float", "Turn the one-element tensor into a Python number.")
NOT_AVERAGED = Mistake("not averaged", "Return one number for all the rows together.")
BOOLEAN_MEAN = Mistake(
    "mean of booleans", "PyTorch does not average booleans. Convert or count them."
)
ACCURACY_ERRORS = {
    "must match the size": WRONG_AXIS,
    "could not infer output dtype": BOOLEAN_MEAN,
    "Dimension out of range": FIXED_SHAPE,
    "cannot be converted to Scalar": NOT_AVERAGED,
    "is invalid for input of size": FIXED_SHAPE,
}


@dataclass(frozen=True)
class Scored:
    value: float
    is_tensor: bool
    right: bool
    said: str
    mistake: Mistake | None


def _score(
    env: Session, rows: int, classes: int, hits: int, fickle: bool = False, shift: float = 0
) -> Scored:
    """The last `hits` rows are right. In the others the label comes second, or last in row 0."""
    rng, row = env.rng(), np.arange(rows)
    y = (row**2 // 5 + rng.integers(classes)) % classes
    missed = row < rows - hits
    predicted = (y + missed) % classes
    scores = rng.uniform(-3, -2, (rows, classes))
    scores[row, predicted] += rng.uniform(1.1, 1.8, rows)
    scores[missed, y[missed]] = np.where(row[missed], -2, -4)
    scores += shift + 3 * (row[:, None] % 2)  # so that no fixed cut-off finds the winner
    with explained(ACCURACY_ERRORS):
        seen = probes.score(env, scores.astype("f4"), y, fickle)
    shape = seen["value"].shape
    expect(seen["value"].size == 1, f"You returned a tensor of shape {shape}.", NOT_AVERAGED)
    value, wanted = seen["value"].item(), hits / rows
    said = f"With {hits} of {rows} rows right and {classes} classes, you returned {value:.6g}"
    said += f"; it should be {wanted:.6g}."
    if close(value, wanted, rtol=1e-6):
        return Scored(value, seen["tensor"], True, said, None)
    pairs = (predicted[:, None] == y).sum()
    denominators = (classes, rows * classes, rows + 1, max(rows - 1, 1))
    rivals = [
        (0, NEVER_RIGHT),
        (100 * wanted, PERCENT),
        (hits, COUNT),
        (1 - wanted, ERROR_RATE),
        (pairs / rows, ALL_PAIRS),
        (pairs / rows**2, ALL_PAIRS),
        (1 / rows, LOWEST_SCORE),
        *[(hits / wrong, DENOMINATOR) for wrong in denominators],
        (np.mean([np.mean(~missed[y == label]) for label in set(y)]), PER_CLASS),
        *[(np.mean((scores > cut).argmax(axis=1) == y), CUT_OFF) for cut in (0, 0.5)],
        *[(round(wanted, digits), ROUNDED) for digits in (2, 3, 4)],
    ]
    return Scored(value, seen["tensor"], False, said, matching(value, rivals))


def scores_rows(env: Session, rows: int, classes: int) -> None:
    seen = _score(env, rows, classes, hits=rows - 3 - int(env.rng().integers(rows // 5)))
    expect(seen.right, seen.said, seen.mistake)


def scores_any_size(env: Session) -> None:
    scores_rows(env, rows=11, classes=3)
    for rows, classes, hits in ((1, 3, 1), (9, 2, 7), (13, 6, 10), (5, 3, 0)):
        seen = _score(env, rows, classes, hits)
        expect(seen.right, seen.said, FIXED_SHAPE)
    seen = _score(env, 1031, 3, hits=int(env.rng().integers(300, 400)))
    expect(seen.right, seen.said, BATCHES)
    for shift in (30, -30):
        seen = _score(env, 12, 3, hits=12, shift=shift)
        expect(seen.right, f"The scores were all near {shift}. {seen.said}", SQUASHED)


def _score_that_varies(env: Session, hits: int) -> Scored:
    """Right or wrong, it must at least depend on the predictions."""
    seen, worse = _score(env, 23, 3, hits), _score(env, 23, 3, 3)
    expect(seen.right or seen.value != worse.value, seen.said, seen.mistake)
    return seen


def scores_in_eval_mode(env: Session) -> None:
    hits = int(env.rng().integers(14, 22))
    steady, fickle = _score_that_varies(env, hits), _score(env, 23, 3, hits, fickle=True)
    expect(
        close(fickle.value, steady.value),
        f"The model arrived in training mode, where it answers differently. {fickle.said}",
        NO_EVAL if steady.right else steady.mistake,
    )


def scores_as_float(env: Session) -> None:
    expect(not _score_that_varies(env, 16).is_tensor, "You returned a tensor.", TENSOR_RESULT)
