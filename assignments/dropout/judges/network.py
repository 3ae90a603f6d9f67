"""The rules of `make_dropout_model`."""

import math
from typing import Any

import numpy as np

from reglab.checks import (
    Mistake,
    Raised,
    Session,
    close,
    expect,
)
from reglab.topics.overfitting.judges.common import SD_LIMIT, resembling, show
from reglab.topics.overfitting.judges.network import (
    AFTER_OUTPUT,
    WRONG_LAYERS,
    expect_layers,
    expect_linears,
    expect_relus,
    explain_build,
)

from .. import probes
from .masks import KEEP_RATE, SHARED_MASK, UNSCALED, WRONG_RATE, rate_error

ALWAYS_ON = Mistake(
    "dropout stays on in eval mode",
    "`eval()` reaches only layers that the model holds. A functional call must be given the "
    "model's own `training` flag.",
)
MISSING_DROPOUT = Mistake("dropout missing", "Every hidden layer needs it, the last one too.")
RATE_IGNORED = Mistake(
    "rate not passed on", "Every dropout layer gets the `p` that you were given."
)
DOUBLED = Mistake("dropout applied twice", "One dropout follows each ReLU.")
ON_INPUT = Mistake("dropout on the inputs", "Only hidden units are dropped here, not features.")
ON_OUTPUT = Mistake("dropout on the output", "That would zero the prediction itself at random.")


def built(env: Session, n_inputs: int, hidden: list[int], p: float, training: bool) -> Any:
    x = 4 * env.rng().standard_normal((100, n_inputs), "f4")
    try:
        run = probes.build(env, hidden, p, x, training) | {"x": x}
    except Raised as error:
        raise explain_build(error) from None
    expect_linears(run)
    return run


def hidden_values(run: dict[str, Any]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each hidden layer: what it gave, and what the next Linear layer got."""
    pairs = [(a["out"], b["in"]) for a, b in zip(run["layers"], run["layers"][1:], strict=False)]
    expect(pairs, "The model has no hidden layer.", WRONG_LAYERS)
    for k, (gave, got) in enumerate(pairs, 1):
        seen = f"Linear layer {k} does not feed the next."
        expect(gave.shape == got.shape, seen, WRONG_LAYERS)
    return pairs


def is_plain_in_eval(env: Session, n_inputs: int, hidden: list[int], p: float) -> None:
    for _ in range(40):  # until a negative prediction can show a ReLU on the output
        run = built(env, n_inputs, hidden, p, False)
        expect_layers(run, n_inputs, hidden)
        for k, (gave, got) in enumerate(hidden_values(run), 1):
            seen = f"In eval mode, hidden layer {k} lost some values."
            expect(got[gave > 1e-30].all(), seen, ALWAYS_ON)
        expect_relus(run)
        if run["layers"][-1]["out"].min() < -1e-3:
            return


def drops_hidden_units(env: Session, n_inputs: int, hidden: list[int], p: float) -> None:
    for k, (gave, got) in enumerate(hidden_values(built(env, n_inputs, hidden, p, True)), 1):
        active = gave > 1e-30  # a ReLU zeroes the rest
        lost, kept = active & (got == 0), active & (got != 0)
        dropped, ratios = lost[active], (got / gave)[kept]
        scale = float(np.median(ratios)) if ratios.size else math.inf
        suspects = {MISSING_DROPOUT: 1, KEEP_RATE: 1 / p if p else 0, DOUBLED: (1 - p) ** -2}
        mistake = resembling(scale, suspects, RATE_IGNORED)
        if close(scale, 1) and dropped.any():
            mistake = UNSCALED
        seen = (
            f"In training mode with p = {p:g}, hidden layer {k} lost {dropped.mean():.0%} of its "
            f"active values, and the rest were multiplied by {scale:.3g}."
        )
        expect(ratios.size and np.allclose(ratios, 1 / (1 - p), rtol=1e-3), seen, mistake)
        expect(dropped.any() == (p > 0), seen, WRONG_RATE)
        if p:
            mixed = all((lost.any(axis) & kept.any(axis)).any() for axis in (0, 1))
            expect(mixed, f"Hidden layer {k} lost only whole rows or whole columns.", SHARED_MASK)
            fair = env.at_most(
                "share dropped, in standard errors", rate_error(dropped, p), SD_LIMIT
            )
            expect(fair, seen, WRONG_RATE)


def spares_ends(env: Session, n_inputs: int, hidden: list[int], p: float) -> None:
    run = built(env, n_inputs, hidden, p, True)
    first, last = run["layers"][0], run["layers"][-1]
    expect(close(first["in"], run["x"]), "In training mode, the inputs were altered.", ON_INPUT)
    gave, got = last["out"].ravel(), run["out"].ravel()
    seen = f"In training mode, the last Linear gave {show(gave)}; the model returned {show(got)}."
    dropped = got.shape == gave.shape and got.any() and close(got, (got != 0) * gave / (1 - p))
    expect(close(got, gave), seen, ON_OUTPUT if dropped else AFTER_OUTPUT)
