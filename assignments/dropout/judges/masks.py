"""The rules of `dropout` and `Dropout` on what is dropped in training."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from reglab.checks import (
    Failure,
    Mistake,
    Raised,
    Session,
    expect,
    values_picture,
)
from reglab.topics.overfitting.judges.common import SD_LIMIT, first_true, resembling
from reglab.topics.overfitting.judges.network import (
    explain_build,
)

from .. import probes

BORROWED = Mistake("torch's dropout used", "Draw the mask and scale the values yourself.")
RESHAPED = Mistake("shape changed", "Dropped values become zero; they are not removed.")
ANY_SHAPE = Mistake("shape assumed", "Make the mask in the shape of `x`, whatever that is.")
KEEP_RATE = Mistake(
    "p is the keep rate",
    "Some papers use the other convention. Here `p` is the chance of dropping, not of keeping.",
)
NORMAL_MASK = Mistake(
    "normal draws for the mask", "`randn` is normal. The mask needs uniform draws."
)
NOTHING_DROPPED = Mistake(
    "nothing dropped", "In training, the result that you return must be the masked one."
)
WRONG_RATE = Mistake("wrong drop rate", "Each value must become zero with probability `p`.")
ROUNDED_RATE = Mistake("rate rounded or capped", "Use `p` as it is, however near to 0 or 1.")
GRAD_MODE = Mistake(
    "depends on no_grad", "Turning gradients off is a different switch. Only the mode counts."
)
UNSCALED = Mistake(
    "survivors not scaled",
    "The mean would shrink in training. The first papers made up for that at prediction time; "
    "here the survivors are scaled up during training.",
)
DIVIDED_BY_P = Mistake("divided by p", "Divide by the chance of surviving, not of being dropped.")
SCALED_DOWN = Mistake("scaled down, not up", "Survivors must grow, to make up for the others.")
WRONG_SCALE = Mistake("wrong scale", "Every survivor is multiplied by the same 1 / (1 - p).")
SHARED_MASK = Mistake("mask shared", "Each single value needs a draw of its own.")
SAME_MASK = Mistake(
    "same mask every call", "Draw a new mask on every call, and do not reset a seed before it."
)
FIXED_COUNT = Mistake(
    "fixed number dropped", "With independent draws, the number dropped varies from call to call."
)
LAYER_MODE = Mistake(
    "layer ignores eval()",
    "`train()` and `eval()` set a module's `training` attribute. Read it on every call, and pass "
    "it on: a constant, an old copy or a layer made inside `forward` does not follow it. "
    "Nor does `self.train`, which is a method and always counts as true.",
)
EDGE_ZERO = Mistake("p = 0 mishandled", "With p = 0 nothing is dropped, and the scale is 1.")
EDGE_ONE = Mistake(
    "p = 1 mishandled", "With p = 1 all values become zero. Beware of dividing by 1 - p there."
)
NO_GRADIENT = Mistake(
    "gradient cut",
    "Compute the result from `x` with torch operations. `detach`, `.data`, `no_grad` and NumPy "
    "all cut the path back to the earlier layers.",
)
NO_RATE = Mistake("rate not kept", "Store `p` on `self`, so that `forward` can use it.")

Probe = Callable[..., list[dict[str, Any]]]
FUNCTION: Probe = probes.apply
LAYER: Probe = probes.apply_layer


def sample(env: Session, *shape: int) -> np.ndarray:
    """Values of both signs, none of them zero."""
    rng = env.rng()
    return (rng.integers(2, 9, shape) * rng.choice([-0.5, 0.5], shape)).astype("f4")


def applied(
    env: Session, probe: Probe, x: np.ndarray, p: float, *modes: bool, grad: str = "on"
) -> list[dict[str, Any]]:
    try:
        runs = probe(env, x, p, modes, grad)
    except Raised as error:
        if grad == "of x" and "requires grad" in error.detail:
            error.because(NO_GRADIENT)
        elif probe is LAYER and ("attribute 'p'" in error.detail or "name 'p'" in error.detail):
            error.because(NO_RATE)
        elif probe is LAYER and "must be bool, not method" in error.detail:
            error.because(LAYER_MODE)
        elif not error.mistake and p in (0, 1):
            error.because(EDGE_ONE if p else EDGE_ZERO)
        elif not error.mistake and x.ndim != 2:
            error.because(ANY_SHAPE)
        raise explain_build(error) from None
    for run in runs:
        expect(not run["borrowed"], "Your function called one of torch's dropouts.", BORROWED)
        seen = f"An input of shape {x.shape} came back with the shape {run['out'].shape}."
        expect(run["out"].shape == x.shape, seen, RESHAPED)
    return runs


def rate_error(dropped: np.ndarray, p: float) -> float:
    """How far the share of dropped values is from p, in standard errors."""
    return abs(dropped.mean() - p) / math.sqrt(p * (1 - p) / dropped.size)


def ratio_picture(x: np.ndarray, out: np.ndarray, p: float) -> str:
    marks = {f"{p:.0%} should be 0": 0, f"{1 - p:.0%} should be {1 / (1 - p):.3g}": 1 / (1 - p)}
    return values_picture(out / x, marks, "each output, divided by its input")


def drops_at_rate(env: Session, probe: Probe, p: float) -> None:
    x = sample(env, 100, 160)
    out = applied(env, probe, x, p, True)[0]["out"]
    dropped = out == 0
    # A mask that is shared has a rate too rough to judge, and a hint of its own.
    shared = (dropped == dropped[0]).all() or (dropped == dropped[:, :1]).all()
    if not env.at_most("share dropped, in standard errors", rate_error(dropped, p), SD_LIMIT):
        normal = (NormalDist().cdf(p), 1 - NormalDist().cdf(1 - p))
        signs = {
            ROUNDED_RATE: p < 0.01,  # tried only after ordinary rates have passed
            NOTHING_DROPPED: not dropped.any(),
            SHARED_MASK: shared and not dropped.all(),
            KEEP_RATE: rate_error(dropped, 1 - p) < SD_LIMIT,
            WRONG_RATE: rate_error(dropped, 0.5) < 4,
            NORMAL_MASK: any(rate_error(dropped, rate) < 4 for rate in normal),
        }
        raise Failure(
            f"With p = {p:g}, {dropped.mean():.1%} of values became zero; "
            f"about {100 * p:.2g}% should.",
            first_true(signs, WRONG_RATE),
            ratio_picture(x, out, p),
        )


def drops_lone_value(env: Session, probe: Probe, p: float) -> None:
    """For p of 0.95 or more, where eight survivals in a row are beyond chance."""
    runs = applied(env, probe, sample(env, 1), p, *[True] * 8)
    seen = f"With p = {p:g}, a tensor of one value survived all of 8 calls."
    expect(not all(abs(run["out"][0]) > 0 for run in runs), seen, WRONG_RATE)


def drops_without_gradients(env: Session, probe: Probe, p: float) -> None:
    out = applied(env, probe, sample(env, 8, 25), p, True, grad="off")[0]["out"]
    expect(not out.all(), "In training, under `torch.no_grad()`, nothing was dropped.", GRAD_MODE)


def scales_survivors(env: Session, probe: Probe, p: float, *shape: int) -> None:
    x = sample(env, *shape)
    out = applied(env, probe, x, p, True)[0]["out"]
    ratios = (out / x)[out != 0]
    expect(ratios.size, f"With p = {p:g}, none of {x.size} values survived.", WRONG_RATE)
    if not np.allclose(ratios, 1 / (1 - p), rtol=1e-3):
        found = [ratios.min(), ratios.max()]
        suspects = {UNSCALED: [1, 1], DIVIDED_BY_P: [1 / p] * 2, SCALED_DOWN: [1 - p] * 2}
        factors = " to ".join(dict.fromkeys(f"{each:.4g}" for each in found))
        raise Failure(
            f"With p = {p:g}, survivors were multiplied by {factors}, not by {1 / (1 - p):.4g}.",
            resembling(found, suspects, WRONG_SCALE),
            ratio_picture(x, out, p),
        )


def expect_unrelated(env: Session, masks: np.ndarray, what: str, mistake: Mistake) -> None:
    """Compares the masks' slices 0 and 1, 2 and 3, and so on."""
    first, second = masks[0::2].ravel(), masks[1::2].ravel()
    correlation = np.corrcoef(first, second)[0, 1]
    expect(
        env.at_most(
            "correlation, in standard errors", abs(correlation) * first.size**0.5, SD_LIMIT
        ),
        f"{what} were dropped or kept together {np.mean(first == second):.0%} of the time; by "
        f"chance it would be {first.mean() ** 2 + (1 - first.mean()) ** 2:.0%}.",
        mistake,
    )


def draws_independently(env: Session, probe: Probe, p: float, *shape: int) -> None:
    """Every size in `shape` is even."""
    runs = applied(env, probe, sample(env, *shape), p, True, True)
    masks = np.array([run["out"] == 0 for run in runs])
    expect(masks.any(), f"With p = {p:g}, no value became zero.", NOTHING_DROPPED)
    expect(not masks.all(), f"With p = {p:g}, every value became zero.", WRONG_RATE)
    for axis in range(len(shape)):
        what = f"In an input of shape {shape}, neighbours along dimension {axis}"
        expect_unrelated(env, np.moveaxis(masks[0], axis, 0), what, SHARED_MASK)
    expect_unrelated(env, masks, "In two calls, the values in the same place", SAME_MASK)


def drops_varying_number(env: Session, probe: Probe, p: float) -> None:
    runs = applied(env, probe, sample(env, 1, 60), p, *[True] * 14)
    counts = {int(np.sum(run["out"] == 0)) for run in runs}
    seen = f"With p = {p:g}, each of 14 calls dropped exactly {min(counts)} of 60 values."
    expect(len(counts) > 1, seen, FIXED_COUNT)
