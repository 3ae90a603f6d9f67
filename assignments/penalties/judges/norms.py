"""The rules of `l1_norm`, `l2_norm` and `ridge_penalty`."""

from dataclasses import replace
from typing import Any

import numpy as np

from reglab.checks import Failure, Session, close, expect

from .. import probes
from .common import explained, shown
from .norm_mistakes import (
    BENT_GRADIENT,
    CHANGES_MODEL,
    DETACHED,
    MODEL_ERRORS,
    NAN_AT_ZERO,
    NO_STRENGTH,
    PLAIN_NUMBER,
    STALE,
    STRENGTH_MISPLACED,
)
from .samples import Maker, Sample, is_right, misreading, ridge


def _evaluate(env: Session, *samples: Sample) -> list[Any]:
    states = [sample.values for sample in samples]
    with explained(MODEL_ERRORS):
        return probes.evaluate(env, samples[0].layout, states, list(samples[0].extra))


def _differentiate(env: Session, sample: Sample) -> Any:
    with explained(MODEL_ERRORS):
        return probes.differentiate(env, sample.layout, sample.values, list(sample.extra))


def _expect_value(env: Session, sample: Sample) -> None:
    value = _evaluate(env, sample)[0]["value"]
    if not is_right(sample, value):
        got = f"{value.item():.6g}" if value.size == 1 else f"a tensor of shape {value.shape}"
        seen = f"For {sample}, you returned {got}; it should be {sample.answer:.6g}."
        expect(False, seen, misreading(sample, value))


def has_value(env: Session, make: Maker, *layouts: str) -> None:
    for layout in layouts:
        _expect_value(env, make(env.rng(), layout, False))


def follows_strength(env: Session) -> None:
    sample, factor = ridge(env.rng(), "network", False), int(env.rng().integers(20, 90))
    strengths = (0, sample.extra[0], factor * sample.extra[0])
    off, low, high = (_evaluate(env, replace(sample, extra=(s,)))[0]["value"] for s in strengths)
    seen = f"Strength 0 gave {shown(off)}; it should switch the penalty off."
    cause = None if is_right(sample, low) else misreading(sample, low)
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
    right = is_right(sample, seen["value"])
    cause = None if right else misreading(sample, seen["value"])
    described = str(sample)
    for name, values in sample.values.items():
        said = f"For {described}, the gradient of `{name}`"
        expect(name in seen["gradients"], f"{said} is missing.", DETACHED if right else cause)
        actual, wanted = seen["gradients"][name].ravel(), sample.slope(values).ravel()
        if zeros:  # L1 has a corner at 0, where several slopes are right
            expect(np.isfinite(actual).all(), f"{said} is not finite at a 0.", NAN_AT_ZERO)
            expect(actual.any() or not wanted.any(), f"{said} is 0.", cause or DETACHED)
            continue
        if not close(actual, wanted, rtol=1e-3):
            said += f" starts {shown(actual[:3])}; it should start {shown(wanted[:3])}."
            raise Failure(said, BENT_GRADIENT if right else cause)


def only_measures(env: Session, make: Maker) -> None:
    sample = make(env.rng(), "network", False)
    larger = replace(sample, values={name: 3 * old for name, old in sample.values.items()})
    first, second, again = _evaluate(env, sample, larger, sample)
    kept = all(close(first["after"].get(name, []), old) for name, old in sample.values.items())
    expect(kept, "The parameters had other values after the call.", CHANGES_MODEL)
    changed = first["changed"] or second["changed"]
    expect(not changed, f"The call changed the model's {' and '.join(changed)}.", CHANGES_MODEL)
    seen = f"The same weights gave {shown(first['value'])}, and later {shown(again['value'])}."
    expect(
        close(again["value"], first["value"]),
        seen,
        STALE if np.isfinite(first["value"]).all() else None,
    )
    seen = f"The result stayed at {shown(first['value'])} when the weights changed."
    expect(not close(second["value"], first["value"]), seen, STALE)
