"""The rules of `make_classifier`."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from reglab.checks import Failure, Mistake, Session, close, expect, values_picture
from reglab.topics.penalties.judges.common import attempting, explained, shown

from .. import probes

DEPTH = Mistake(
    "wrong number of layers",
    "`depth` counts the hidden layers, and the output layer comes on top. "
    "Some lessons use the other convention, and count the output layer too.",
)
SIZES = Mistake(
    "wrong layer sizes",
    "Each layer takes what the one before it gives: first `n_inputs`, then `width`. "
    "The last one gives `n_classes`.",
)
NO_BIAS = Mistake("layer without a bias", "Keep the bias that a Linear layer has by default.")
SHARED_LAYER = Mistake(
    "one layer used twice",
    "Multiplying a list repeats the same object. Make a new layer each time.",
)
NOT_NEW = Mistake(
    "network reused", "Build new layers on every call, or training one model changes the others."
)
UNREGISTERED = Mistake(
    "layers not registered",
    "An optimizer never sees layers that are kept in a plain list or made inside `forward`. "
    "`nn.Sequential` and `nn.ModuleList` register them.",
)
EXTRA_PARAMETERS = Mistake(
    "extra parameters", "The Linear layers that run are the only ones needed."
)
NO_RELU = Mistake(
    "ReLU missing",
    "Each hidden layer needs a plain ReLU, and no other activation or normalization.",
)
OUTPUT_CHANGED = Mistake(
    "output is not raw scores",
    "Nothing follows the last Linear layer. Cross-entropy applies softmax itself.",
)
NO_DROPOUT = Mistake("dropout missing", "Every hidden layer is followed by dropout at rate `p`.")
KEEP_RATE = Mistake(
    "p is the keep rate", "`p` is the chance of dropping a value, not of keeping it."
)
RATE_IGNORED = Mistake("rate not wired", "`p` has to reach every dropout layer, once, as it is.")
NOT_RESCALED = Mistake(
    "survivors not rescaled", "PyTorch's dropout also scales up the values it keeps."
)
WHOLE_ROWS = Mistake(
    "whole rows dropped", "`Dropout1d` and `Dropout2d` drop channels, not single values."
)
MISPLACED_DROPOUT = Mistake(
    "dropout misplaced", "Drop hidden units only: not inputs, and not scores."
)
ALWAYS_DROPS = Mistake(
    "drops in eval mode",
    "`eval()` reaches only the layers that the model holds. `F.dropout` has to be told the mode.",
)
UNPACKED = Mistake(
    "list not unpacked", "`nn.Sequential` takes layers as separate arguments, made with `()`."
)
BUILD_ERRORS = {"shapes cannot be multiplied": SIZES, "is not a Module subclass": UNPACKED}


def _trace(env: Session, depth: int, p: float, modes: list[bool], rows: int = 12) -> Any:
    rng = env.rng()
    inputs, classes, width = (int(rng.integers(low, low + 3)) for low in (8, 4, 24))
    arguments, X = [inputs, classes, width, depth, p], rng.normal(size=(rows, inputs)).astype("f4")
    call = f"In `make_classifier{tuple(arguments)}`"
    with attempting(call), explained(BUILD_ERRORS):
        runs = probes.trace(env, arguments, X, modes, int(rng.integers(2**32)))
    for run in runs:
        flat = all(layer["in"].shape[:-1] == (rows,) for layer in run["layers"])
        expect(run["layers"], f"{call}, no Linear layer ran.", DEPTH)
        expect(flat, f"{call}, a layer did not get one row per trial.", SIZES)
    return call, X, runs, [inputs, *[width] * depth, classes]


def has_layers(env: Session, depths: tuple[int, ...]) -> None:
    for depth in depths:
        call, _, (run,), sizes = _trace(env, depth, 0.25, [False])
        layers, wanted = run["layers"], list(pairwise(sizes))
        actual = [(layer["in"].shape[-1], layer["out"].shape[-1]) for layer in layers]
        seen = f"{call}, the Linear layers have sizes {actual}; they should have {wanted}."
        expect(actual == wanted, seen, SIZES if len(actual) == len(wanted) else DEPTH)
        for number, layer in enumerate(layers, 1):
            which = f"{call}, Linear layer {number}"
            expect(layer["bias"], f"{which} has no bias.", NO_BIAS)
            expect(not layer["repeated"], f"{which} has an earlier one's weights.", SHARED_LAYER)
            expect(layer["registered"], f"{which} is not in `parameters()`.", UNREGISTERED)
        size = sum((fan_in + 1) * fan_out for fan_in, fan_out in wanted)
        built = sum(map(math.prod, run["shapes"]))
        seen = f"{call}, there are {built} parameters; there should be {size}."
        expect(built == size, seen, EXTRA_PARAMETERS)
    arguments = [int(env.rng().integers(3, 9)), 2, 4, 1, 0.25]
    call = f"`make_classifier{tuple(arguments)}`"
    with attempting(f"In {call}"):
        shared = probes.shared_parameters(env, arguments)
    expect(not shared, f"Two calls of {call} gave networks that share parameters.", NOT_NEW)


def _links(call: str, run: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """What each hidden layer gave, and what the next layer got."""
    links = [(before["out"], after["in"]) for before, after in pairwise(run["layers"])]
    expect(links, f"{call}, there is no hidden layer.", DEPTH)
    fits = all(gave.shape == got.shape for gave, got in links)
    expect(fits, f"{call}, a layer's input has another shape than the last one's output.", SIZES)
    return links


def _ends_raw(run: Any) -> bool:
    return close(run["out"], run["layers"][-1]["out"])


def has_relus(env: Session) -> None:
    call, _, (run,), _ = _trace(env, 3, 0.0, [False])
    for number, (gave, got) in enumerate(_links(call, run), 1):
        worst = np.abs(got - gave.clip(min=0)).argmax()
        seen = f"{call}, hidden layer {number} gave {gave.flat[worst]:.3g}"
        seen += f" and the next layer got {got.flat[worst]:.3g}."
        if not close(got, gave.clip(min=0)):
            raise Failure(seen, NO_RELU if _rests(env) else ALWAYS_DROPS)
    last = run["layers"][-1]["out"]
    seen = f"{call}, the last layer's scores start {shown(last.ravel()[:3])}"
    seen += f" and the model's output starts {shown(run['out'].ravel()[:3])}."
    expect(_ends_raw(run), seen, OUTPUT_CHANGED)


def drops_hidden_units(env: Session) -> None:
    rng = env.rng()
    for p in (round(rng.uniform(0.2, 0.35), 2), round(rng.uniform(0.91, 0.95), 2)):
        call, X, (resting, run), _ = _trace(env, 3, p, [False, True], rows=120)
        layers = run["layers"]
        expect(close(layers[0]["in"], X), f"{call}, the inputs were changed.", MISPLACED_DROPOUT)
        seen = f"{call}, the last layer's scores were changed in training mode."
        expect(_ends_raw(run) or not _ends_raw(resting), seen, MISPLACED_DROPOUT)
        for number, (gave, got) in enumerate(_links(call, run), 1):
            _expect_dropout(env, f"{call}, after hidden layer {number}", gave, got, p)


def _expect_dropout(env: Session, where: str, gave: np.ndarray, got: np.ndarray, p: float) -> None:
    active = gave > 1e-3
    factors = got[active] / gave[active]
    emptied = (~(got * active).any(axis=1)).sum()
    by_chance = (p ** active.sum(axis=1)).sum()
    seen = f"{where}, {emptied} of {len(got)} rows lost every unit."
    whole = emptied > by_chance + 7 * math.sqrt(by_chance) + 4
    expect(
        not (whole and ((got != 0) | ~active).all(axis=1).sum() > len(got) / 8), seen, WHOLE_ROWS
    )
    try:
        _expect_factors(env, where, factors, p)
    except Failure as failure:
        marks = {"dropped": 0, "kept": 1 / (1 - p)}
        failure.picture = values_picture(factors, marks, "factor applied to each active unit")
        raise


def _expect_factors(env: Session, where: str, factors: np.ndarray, p: float) -> None:
    share, sd = np.mean(factors == 0), math.sqrt(p * (1 - p) / factors.size)
    reversed_rate = abs(share - (1 - p)) < 5 * sd
    expect(
        env.at_most("dropped share, in sd from p", abs(share - p) / sd, 6.5),
        f"{where}, {share:.0%} of the active units were dropped; about {p:.0%} should be.",
        NO_DROPOUT if not share else KEEP_RATE if reversed_rate else RATE_IGNORED,
    )
    kept = factors[factors != 0]
    expect(kept.size, f"{where}, every unit was dropped.", RATE_IGNORED)
    expect(
        close(kept * (1 - p), np.ones_like(kept), rtol=1e-3),
        f"{where}, kept units were multiplied by {np.median(kept):.3g}, not {1 / (1 - p):.3g}.",
        NO_RELU if np.ptp(kept) > 0.01 else NOT_RESCALED if close(kept[0], 1) else RATE_IGNORED,
    )


def _rests(env: Session) -> bool:
    _, _, (_, first, second), _ = _trace(env, 2, 0.4, [True, False, False])
    ins = zip(first["layers"], second["layers"], strict=False)
    return close(first["out"], second["out"]) and all(close(a["in"], b["in"]) for a, b in ins)


def rests_in_eval_mode(env: Session) -> None:
    expect(_rests(env), "In eval mode, two runs on the same inputs differed.", ALWAYS_DROPS)
    call, _, (run,), _ = _trace(env, 2, 0.4, [False])
    for gave, got in _links(call, run):
        seen = f"{call}, in eval mode, positive values changed between the layers."
        expect(close(got[gave > 0], gave[gave > 0]), seen, NO_RELU)
