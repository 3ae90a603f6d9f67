"""The rules of `dropout` and `Dropout` on modes, extreme rates, dtypes and gradients."""

import math

import numpy as np

from reglab.checks import (
    Failure,
    Mistake,
    Session,
    close,
    expect,
)
from reglab.topics.overfitting.judges.common import SD_LIMIT, show

from .masks import (
    EDGE_ONE,
    EDGE_ZERO,
    LAYER,
    LAYER_MODE,
    NO_GRADIENT,
    NOTHING_DROPPED,
    ROUNDED_RATE,
    Probe,
    applied,
    drops_at_rate,
    sample,
)

IGNORES_MODE = Mistake("drops when not training", "Outside training, the input passes through.")
EVAL_SCALED = Mistake("scaled when not training", "Outside training, nothing is scaled either.")
STAYS_OFF = Mistake(
    "stays off after eval()", "`train()` must bring dropout back, at the same rate."
)
DTYPE = Mistake(
    "dtype changed",
    "A product takes the wider dtype of the two, and new tensors start as float32. "
    "Follow the dtype of `x`.",
)
PRECISION = Mistake("precision lost", "Do not convert `x` to float32 on the way.")
WRONG_GRADIENT = Mistake("wrong gradient", "The gradient takes the same mask and scale as `x`.")
IN_PLACE = Mistake(
    "input overwritten", "Make a new tensor. Earlier layers still need their output."
)


def rests_in_eval(env: Session, probe: Probe, p: float) -> None:
    x = sample(env, 8, 25)
    out = applied(env, probe, x, p, False)[0]["out"]
    dropping = LAYER_MODE if probe is LAYER else IGNORES_MODE
    expect(
        close(out, x, 1e-6),
        f"Not training, with p = {p:g}, {show(x)} became {show(out)}.",
        dropping if (out == 0).any() else EVAL_SCALED,
    )


def resumes_after_eval(env: Session, p: float) -> None:
    x = sample(env, 40, 50)
    first, _, third, fourth = applied(env, LAYER, x, p, True, False, True, False)
    before, after = (np.mean(run["out"] == 0) for run in (first, third))
    expect(before, "A new layer, which is in training mode, dropped nothing.", NOTHING_DROPPED)
    change = abs(after - before) / math.sqrt(2 * 0.25 / x.size)
    expect(
        env.at_most("change of rate, in standard errors", change, SD_LIMIT),
        f"The layer dropped {before:.0%} at first, and {after:.0%} after `eval()` and `train()`.",
        STAYS_OFF,
    )
    expect(close(fourth["out"], x), "After a second `eval()`, the input was altered.", LAYER_MODE)


def handles_extremes(env: Session, probe: Probe) -> None:
    x = sample(env, 2, 3)
    for p, wanted, mistake in ((0.0, x, EDGE_ZERO), (1.0, 0 * x, EDGE_ONE)):
        out = applied(env, probe, x, p, True)[0]["out"]
        if not close(out, wanted):
            drops_at_rate(env, probe, 0.2)  # a mask that is wrong at any rate has a truer hint
            raise Failure(f"With p = {p:g}, {show(x)} became {show(out)}.", mistake)
    left = np.count_nonzero(applied(env, probe, np.ones((200, 200), "f4"), 1.0, True)[0]["out"])
    # Among so many draws, one can land on the very end of its range.
    expect(left < 3, f"With p = 1, {left} of 40,000 values survived.", ROUNDED_RATE)


def keeps_dtype(env: Session, probe: Probe, *rates: float) -> None:
    x = env.rng().uniform(1, 2, (4, 10))
    for dtype in ("float32", "float64"):
        for p in rates:
            for run in applied(env, probe, x.astype(dtype), p, True, False):
                seen = f"With p = {p:g}, a {dtype} input came back as {run['dtype']}."
                expect(run["dtype"] == dtype, seen, DTYPE)
                # A float32 mask rounds the scale, but alike for all values, which is fine.
                ratios = np.sort((run["out"] / x)[run["out"] != 0])
                steps = np.diff(ratios)
                rounded = dtype == "float64" and ((steps > 1e-12) & (steps < 1e-6)).any()
                seen = f"With p = {p:g}, float64 values came back with only float32's digits."
                expect(not rounded, seen, PRECISION)


def keeps_gradient(env: Session, probe: Probe, *rates: float) -> None:
    x = sample(env, 4, 25)
    for p in rates:
        runs = applied(env, probe, x, p, True, False, grad="of x")
        for mode, run in zip(("in training", "not training"), runs, strict=True):
            grad, wanted, where = run["grad"], run["out"] / x, f"With p = {p:g}, {mode},"
            if grad is None:
                expect(p == 1 and not wanted.any(), f"{where} no gradient reached x.", NO_GRADIENT)
                continue
            expect(
                close(grad, wanted, 1e-3),
                f"{where} the gradient of the outputs' sum was {show(grad)}, not {show(wanted)}.",
                {0.0: EDGE_ZERO, 1.0: EDGE_ONE}.get(p, WRONG_GRADIENT),
            )


def leaves_input_alone(env: Session, probe: Probe, *rates: float) -> None:
    x = sample(env, 4, 25)
    for p in rates:
        for run in applied(env, probe, x, p, True, False):
            seen = f"With p = {p:g}, `x` went in as {show(x)} and was left as {show(run['x'])}."
            expect(close(run["x"], x), seen, IN_PLACE)
