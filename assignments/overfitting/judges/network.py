"""The rules of `make_model`."""

import math
from typing import Any

import numpy as np

from reglab.checks import (
    Failure,
    Mistake,
    Raised,
    Session,
    close,
    expect,
    values_picture,
)

from .. import probes
from .common import SD_LIMIT, show

SIZES_CLASH = Mistake(
    "layer sizes do not chain", "Each layer takes as many inputs as the layer before it gives."
)
LIST_FOR_LAYERS = Mistake(
    "list passed to Sequential", "`nn.Sequential` takes its layers one by one: unpack the list."
)
NO_SUPER = Mistake("Module not initialised", "A module's `__init__` must first call its parent's.")
WRONG_LAYERS = Mistake(
    "wrong layers", "Make one Linear layer for each hidden size, in order, and one for the output."
)
SHARED_LAYER = Mistake("one layer used twice", "Repeating a list repeats the same layer objects.")
UNREGISTERED = Mistake(
    "layers cannot be trained",
    "An optimizer sees only `model.parameters()` that require gradients. Layers in a plain "
    "Python list are not among them.",
)
OUTPUT_SHAPE = Mistake("output is not a column", "Keep the shape (rows, 1): the targets have it.")
NO_RELU = Mistake("missing ReLU", "Linear layers with nothing between them act as a single one.")
NOT_RELU = Mistake("not a plain ReLU", "A ReLU, and nothing else, stands between the layers.")
AFTER_OUTPUT = Mistake(
    "activation on the output", "A regression's last Linear layer is its prediction, as it is."
)
BEFORE_INPUT = Mistake("layer before the first Linear", "The inputs go straight to a Linear layer.")
DEFAULT_INIT = Mistake(
    "default initialisation",
    "This layer has the weights that `nn.Linear` starts with. Initialise every Linear layer, "
    "the last one too.",
)
XAVIER = Mistake("Xavier initialisation", "Kaiming's sd depends on the layer's inputs alone.")
FAN_OUT = Mistake("fan-out for fan-in", "Scale by the layer's number of inputs, not of outputs.")
WEIGHT_SCALE = Mistake("wrong weight scale", "Kaiming weights have mean 0 and variance 2 / inputs.")
NOT_NORMAL = Mistake(
    "weights not normal",
    "The sd is right, but the draws must be normal. Did you use a uniform initialiser?",
)
NO_BIAS = Mistake("no biases", "A bias that starts at zero is still there, and is still learned.")
BIAS_NOT_ZERO = Mistake("biases not zero", "`nn.Linear` starts with random biases. Zero them all.")


def explain_build(error: Raised) -> Raised:
    signs = {
        SIZES_CLASH: "cannot be multiplied" in error.detail,
        LIST_FOR_LAYERS: "list is not a Module" in error.detail,
        NO_SUPER: "Module.__init__()" in error.detail or "no attribute '_" in error.detail,
    }
    return next((error.because(name) for name, sign in signs.items() if sign), error)


def expect_linears(run: dict[str, Any]) -> None:
    expect(run["layers"], "The model ran no Linear layer.", WRONG_LAYERS)
    for k, layer in enumerate(run["layers"], 1):
        weight = layer["weight"]
        seen = f"Linear layer {k} has weights of shape {weight.shape}."
        expect(weight.ndim == 2 and weight.size, seen, WRONG_LAYERS)


def built(env: Session, n_inputs: int, hidden: list[int]) -> dict[str, Any]:
    x = 4 * env.rng().standard_normal((40, n_inputs), "f4")
    try:
        run = probes.build(env, hidden, x) | {"x": x}
    except Raised as error:
        raise explain_build(error) from None
    expect_linears(run)
    return run


def expect_layers(run: dict[str, Any], n_inputs: int, hidden: list[int]) -> None:
    layers, shape = run["layers"], run["out"].shape
    sizes = [layer["weight"].shape[::-1] for layer in layers]
    wanted = list(zip([n_inputs, *hidden], [*hidden, 1], strict=True))
    expect(
        sizes == wanted,
        f"For {n_inputs} inputs and hidden sizes {hidden}, the Linear layers' (inputs, outputs) "
        f"were {sizes}; they should be {wanted}.",
        WRONG_LAYERS,
    )
    for k, layer in enumerate(layers, 1):
        expect(not layer["repeated"], f"Linear layer {k} is an earlier one again.", SHARED_LAYER)
        expect(layer["trainable"], f"No optimizer would train Linear layer {k}.", UNREGISTERED)
    rows = len(run["x"])
    expect(shape == (rows, 1), f"{rows} rows gave an output of shape {shape}.", OUTPUT_SHAPE)


def has_layers(env: Session, n_inputs: int, hidden: list[int]) -> None:
    expect_layers(built(env, n_inputs, hidden), n_inputs, hidden)


def expect_relus(run: dict[str, Any]) -> None:
    layers = run["layers"]
    expect(close(layers[0]["in"], run["x"]), "The first Linear got altered inputs.", BEFORE_INPUT)
    for k, (layer, following) in enumerate(zip(layers, layers[1:], strict=False), 1):
        gave, got = layer["out"], following["in"]
        expect(
            close(got, np.maximum(gave, 0)),
            f"Linear layer {k} gave {show(gave)}, and the next one received {show(got)}.",
            NO_RELU if close(got, gave) else NOT_RELU,
        )
    gave, got = layers[-1]["out"].ravel(), run["out"].ravel()
    seen = f"The last Linear layer gave {show(gave)}, but the model returned {show(got)}."
    expect(close(got, gave), seen, AFTER_OUTPUT)


def has_relus(env: Session, n_inputs: int, hidden: list[int]) -> None:
    # A ReLU on the output shows only on a negative value, and a new network may give none.
    for _ in range(40):
        run = built(env, n_inputs, hidden)
        expect_relus(run)
        if run["layers"][-1]["out"].min() < -1e-3:
            return


def has_kaiming_weights(env: Session, n_inputs: int, hidden: list[int]) -> None:
    layers = built(env, n_inputs, hidden)["layers"]
    for k, layer in enumerate(layers, 1):
        weight = layer["weight"].astype(float)
        fan_out, fan_in = weight.shape
        sd, wanted = float(np.linalg.norm(weight)) / math.sqrt(weight.size), math.sqrt(2 / fan_in)
        allowed = [wanted, math.sqrt(1 / fan_in)] if k == len(layers) else [wanted]
        errors = [abs(sd / each - 1) * math.sqrt(2 * weight.size) for each in allowed]
        off = max(min(errors), abs(weight.mean()) / wanted * math.sqrt(weight.size))
        if not env.at_most("weights' mean and sd, in standard errors", off, SD_LIMIT):
            suspects = {
                DEFAULT_INIT: 1 / (3 * fan_in),
                XAVIER: 2 / (fan_in + fan_out),
                FAN_OUT: 2 / fan_out,
            }
            misses = {name: abs(sd / math.sqrt(v) - 1) for name, v in suspects.items()}
            misses[WEIGHT_SCALE] = 0.08  # the diagnosis when no suspect is as near as this
            raise Failure(
                f"Linear layer {k}, with {fan_in} inputs, has weights of mean {weight.mean():.3f} "
                f"and sd {weight.std():.3f}; they should be near 0 and {wanted:.3f}.",
                min(misses, key=misses.__getitem__) if math.isfinite(sd) else WEIGHT_SCALE,
            )
        # No uniform draw lies past 1.74 sd; 8% of normal ones lie past 1.75.
        edge = 1.75 * allowed[int(np.argmin(errors))]
        share = np.mean(np.abs(weight) > edge)
        off = abs(share - 0.0801) / math.sqrt(0.0801 * 0.9199 / weight.size)
        if not env.at_most("weights' tails, in standard errors", off, SD_LIMIT):
            raise Failure(
                f"{share:.1%} of Linear layer {k}'s weights lie past 1.75 sd; about 8% should.",
                NOT_NORMAL,
                values_picture(weight, {"-1.75 sd": -edge, "+1.75 sd": edge}, "the weights"),
            )


def has_zero_biases(env: Session, n_inputs: int, hidden: list[int]) -> None:
    for k, layer in enumerate(built(env, n_inputs, hidden)["layers"], 1):
        bias = layer["bias"]
        expect(bias is not None, f"Linear layer {k} has no bias.", NO_BIAS)
        expect(not bias.any(), f"Linear layer {k} has the biases {show(bias)}.", BIAS_NOT_ZERO)
