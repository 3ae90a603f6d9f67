"""Models whose norms are known, and what each mistake would make of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reglab.checks import Mistake, close

from .. import probes
from ..probes import Values
from .common import Rivals, matching, shown
from .norm_mistakes import (
    BUFFERS,
    EARLY_ROOT,
    LATE_ABS,
    MATRIX_NORM,
    MEAN,
    NO_ABS,
    NO_BIASES,
    NO_HALF,
    NO_ROOT,
    NO_STRENGTH,
    NOT_SCALAR,
    ONE_PART,
    OTHER_NORM,
    REPEATED,
    ROOT_OF_L1,
    SHARED_TWICE,
    SQUARED_L1,
    STRENGTH_MISPLACED,
    STRUCTURE,
    TENSOR_NORMS,
    UNSQUARED,
)

MODELS = {
    "layer": "Linear(3, 2) without a bias",
    "network": "Linear(5, 4), ReLU, Linear(4, 3)",
    "tied": "two Linear(3, 3) layers that share their weight",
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


def sizes_and_signs(rng: np.random.Generator, layout: str, zeros: bool) -> tuple[Values, Values]:
    sizes, signs = {}, {}
    for name, shape in probes.SHAPES[layout].items():
        sizes[name] = rng.uniform(0.2, 2.8, shape).round(2)
        signs[name] = rng.permutation(np.resize([-1, -1, 1], shape).ravel()).reshape(shape)
        if zeros:
            sizes[name].flat[: None if name.startswith("0.") else 1] = 0
    return sizes, signs


def l1(rng: np.random.Generator, layout: str, zeros: bool) -> Sample:
    sizes, signs = sizes_and_signs(rng, layout, zeros)
    values = {name: signs[name] * sizes[name] for name in sizes}
    return Sample(layout, values, sizes, float, np.sign, _l1_rivals)


def _from_squares(rng: np.random.Generator, layout: str, zeros: bool) -> tuple[Values, Values]:
    squares, signs = sizes_and_signs(rng, layout, zeros)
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


def misreading(sample: Sample, value: np.ndarray) -> Mistake | None:
    if value.size != 1:
        return NOT_SCALAR
    if sample.layout == "tied":  # tried only after the other layouts have passed
        return SHARED_TWICE
    return matching(value.item(), sample.rivals(sample) + _coverage_rivals(sample))


def is_right(sample: Sample, value: np.ndarray) -> bool:
    return close(value.ravel(), [sample.answer])
