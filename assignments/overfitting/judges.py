"""One function for each rule of the exercises, and the mistakes that it can name."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reglab.checks import (
    Failure,
    Mistake,
    Raised,
    Session,
    close,
    curve_picture,
    expect,
    values_picture,
)

from . import probes

SD_LIMIT = 6.5  # chance alone goes this far less than once in a billion runs


def resembling(seen: ArrayLike, suspects: Mapping[Mistake, ArrayLike], other: Mistake) -> Mistake:
    """The first mistake that would give what was seen."""
    return next((name for name, gives in suspects.items() if close(seen, gives, 1e-3)), other)


def first_true(signs: Mapping[Mistake, object], other: Mistake) -> Mistake:
    return next((name for name, sign in signs.items() if sign), other)


def show(values: ArrayLike) -> str:
    flat = np.ravel(values)
    return f"[{', '.join(f'{value:.4g}' for value in flat[:12])}{', ...' * (len(flat) > 12)}]"


# standardize

NOT_FLOAT32 = Mistake("not float32 tensors", "Convert both results: torch's layers want float32.")
NUMPY_INPUT = Mistake("inputs taken for tensors", "`train` and `valid` arrive as NumPy arrays.")
SWAPPED = Mistake("results swapped", "Return the training rows first, then the validation rows.")
RESHAPED = Mistake("shape changed", "Each result keeps all the rows and columns of its input.")
POOLED = Mistake(
    "validation rows in the statistics",
    "The mean and sd come from the training rows alone. Held-out rows must not shape anything.",
)
REFITTED = Mistake(
    "scaler refitted on validation",
    "The validation rows were centred on their own mean. Reuse the training rows' mean and sd, "
    "so that a value means the same to the model in both sets.",
)
WRONG_AXIS = Mistake("wrong axis", "Each column needs its own mean and sd, taken down the rows.")
MIN_MAX = Mistake("min-max scaling", "This maps to 0..1. Standardizing gives mean 0 and sd 1.")
NOT_CENTRED = Mistake("not centred", "After scaling, each training column should have mean 0.")
VARIANCE = Mistake("divided by the variance", "The sd is the square root of the variance.")
WRONG_SPREAD = Mistake("not divided by the sd", "Each training column should end up with sd 1.")
VALID_SCALE = Mistake(
    "validation scaled differently",
    "Give the validation rows exactly the shift and the scale that the training rows got.",
)
CLIPPED = Mistake("values clipped", "Only shift and scale. Far-out values stay far out.")
ZERO_SD = Mistake(
    "division by a zero sd", "A constant column has sd 0. Divide it by something else."
)
SD_FLOOR = Mistake("small sd replaced", "A small sd is still the sd. Guard only against one of 0.")
GUARD_TOO_WIDE = Mistake(
    "constant column affects the others", "Treat only the constant column specially."
)
INPUT_CHANGED = Mistake(
    "input changed",
    "Operators such as `-=` overwrite the caller's data, and so do methods ending in `_`. "
    "A tensor made from an array can share its memory.",
)

# Mean 0 and population sd 1, and skewed, so that the median is no substitute for the mean.
STANDARD = np.array([2, 0.5, -0.5, -0.5, -0.5, -1])


class Table:
    """Raw rows, made from the scores that standardizing should give back."""

    def __init__(self, means: ArrayLike, sds: ArrayLike, valid_scores: ArrayLike) -> None:
        self.sds, self.valid_scores = np.array(sds, float), np.array(valid_scores, float)
        self.train_scores = np.stack([np.roll(STANDARD, k) for k in range(len(self.sds))], axis=1)
        self.train = self.train_scores * self.sds + means
        self.valid = self.valid_scores * self.sds + means


def scaled(env: Session, train: np.ndarray, valid: np.ndarray) -> dict[str, Any]:
    try:
        return probes.scale(env, train, valid)
    except Raised as error:
        if "argument 'dim'" in error.detail or "'numpy.ndarray' object has no" in error.detail:
            error.because(NUMPY_INPUT)
        elif "broadcast" in error.detail:
            error.because(WRONG_AXIS)
        raise


def scaled_values(env: Session, train: np.ndarray, valid: np.ndarray) -> list[np.ndarray]:
    out = scaled(env, train, valid)["out"]
    shapes, wanted = [each.shape for each in out], [train.shape, valid.shape]
    seen = f"Inputs of shapes {wanted} came back with shapes {shapes}."
    expect(shapes == wanted, seen, SWAPPED if shapes[::-1] == wanted else RESHAPED)
    return out


def wrong_columns(out: np.ndarray, scores: np.ndarray) -> list[int]:
    """The columns that miss their scores, under whichever sd convention fits better."""
    sample = math.sqrt(1 - 1 / len(STANDARD))
    fits = [np.isclose(out, scores * k, rtol=5e-3, atol=2e-3).all(axis=0) for k in (1, sample)]
    return np.flatnonzero(~max(fits, key=np.sum)).tolist()


def is_zero(values: ArrayLike) -> bool:
    return bool(np.all(np.abs(values) < 1e-3))


def expect_columns(
    rows: str, raw: np.ndarray, out: np.ndarray, scores: np.ndarray, mistake: Mistake
) -> None:
    for k in wrong_columns(out, scores):
        raise Failure(
            f"The {rows} column {show(raw[:, k])} became {show(out[:, k])}. With the training "
            f"rows' mean and population sd it becomes {show(scores[:, k])}.",
            mistake,
        )


def scales_training_rows(env: Session, table: Table) -> None:
    train, valid = scaled_values(env, table.train, table.valid)
    centred, spread = is_zero(train.mean(axis=0)), train.std(axis=0)
    signs = {
        POOLED: is_zero(np.vstack([train, valid]).mean(axis=0)) and not centred,
        WRONG_AXIS: is_zero(train.mean()) and not centred,
        MIN_MAX: is_zero(train.min(axis=0)) and is_zero(train.max(axis=0) - 1),
        NOT_CENTRED: not centred,
        VARIANCE: is_zero(np.ptp(spread * table.sds)),
    }
    mistake = first_true(signs, WRONG_SPREAD)
    expect_columns("training", table.train, train, table.train_scores, mistake)


def scales_narrow_column(env: Session, sd: float) -> None:
    """Loose, for an sd near 0.004, so that any usual epsilon passes."""
    table = Table([0], [sd], [[1], [2]])
    spread = scaled_values(env, table.train, table.valid)[0].std()
    expect(spread > 0.55, f"A column with sd {sd:g} came out with sd {spread:.2g}.", SD_FLOOR)


def scales_validation_rows(env: Session, table: Table) -> None:
    train, valid = scaled_values(env, table.train, table.valid)
    near = np.abs(table.valid_scores) < 3
    signs = {
        REFITTED: is_zero(valid.mean(axis=0)),
        POOLED: is_zero(np.vstack([train, valid]).mean(axis=0)),
        CLIPPED: not wrong_columns(valid * near, table.valid_scores * near),
    }
    mistake = first_true(signs, VALID_SCALE)
    expect_columns("validation", table.valid, valid, table.valid_scores, mistake)
    together = np.vstack([table.train_scores, table.valid_scores])
    expect(
        wrong_columns(train, table.train_scores)
        or not wrong_columns(np.vstack([train, valid]), together),
        "One result was divided by the population sd, and the other by the sample sd.",
        VALID_SCALE,
    )


def survives_constant_column(env: Session, table: Table, constant: int) -> None:
    before = np.vstack(scaled_values(env, table.train, table.valid))
    train, valid = (np.insert(rows, 1, constant, axis=1) for rows in (table.train, table.valid))
    valid[0, 1] += 1
    out = np.vstack(scaled_values(env, train, valid))
    expect(
        np.isfinite(out[:, 1]).all(),
        f"A column that is {constant} in every training row, and {constant + 1} in one validation "
        f"row, became {show(out[:, 1])} (training rows first).",
        ZERO_SD,
    )
    expect(
        close(np.delete(out, 1, axis=1), before, 5e-3, 2e-3),
        "Adding a constant column changed how the other columns were scaled.",
        GUARD_TOO_WIDE,
    )


def returns_float32(env: Session, table: Table) -> None:
    kinds = scaled(env, table.train, table.valid)["kinds"]
    seen = f"For float64 arrays, the results were: {', '.join(kinds)}."
    expect(kinds == ["Tensor of float32"] * 2, seen, NOT_FLOAT32)


def leaves_arrays_alone(env: Session, table: Table) -> None:
    for dtype in ("float64", "float32"):
        given = table.train.astype(dtype), table.valid.astype(dtype)
        after = scaled(env, *given)["inputs"]
        for name, old, new in zip(("train", "valid"), given, after, strict=True):
            seen = f"The {dtype} array `{name}` went in as {show(old)} and was left as {show(new)}."
            expect(close(new, old), seen, INPUT_CHANGED)


# make_model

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


# count_parameters

TENSORS_COUNTED = Mistake("tensors counted", "Count the numbers inside each parameter tensor.")
ROWS_COUNTED = Mistake("rows counted", "`len` of a matrix is its number of rows, not of entries.")
BIASES_LEFT_OUT = Mistake("biases left out", "Biases are learned too, so they count.")
BUFFERS_COUNTED = Mistake(
    "buffers counted", "A `state_dict` also holds running statistics, which are not parameters."
)
ASSUMED_LAYOUT = Mistake(
    "layout assumed",
    "Layers can be nested, lack a bias or not be Linear, and any module can hold parameters, "
    "under any name. Ask the model itself.",
)
COUNTED_TWICE = Mistake("shared weights counted twice", "Two layers can hold the same tensor.")
MISCOUNTED = Mistake("miscounted", "Add up the number of entries in every parameter tensor.")
NOT_INT = Mistake("not an int", "Return a plain whole number.")


LAYOUTS = ("nested", "no bias", "batch norm", "a tied second head", "an extra weight on the parent")


def counts_layouts(env: Session, a: int, b: int) -> None:
    counts(env, "plain", a, b)  # or a layout would be blamed for a plain miscount
    for kind in LAYOUTS:
        counts(env, kind, a, b)


def counts(env: Session, kind: str, a: int, b: int) -> None:
    try:
        got = probes.count(env, kind, a, b)["values"]
    except Raised as error:
        raise error if error.mistake or kind == "plain" else error.because(ASSUMED_LAYOUT) from None
    extra = {"no bias": -b, "batch norm": 2 * b, "an extra weight on the parent": 1}
    wanted = a * b + 2 * b + 1 + extra.get(kind, 0)
    suspects = {TENSORS_COUNTED: [4], ROWS_COUNTED: [2 * b + 2], BIASES_LEFT_OUT: [a * b + b]}
    if kind == "plain":
        mistake = resembling(got, suspects, MISCOUNTED)
    elif kind == "a tied second head":
        mistake = resembling(got, {COUNTED_TWICE: [wanted + b + 1]}, ASSUMED_LAYOUT)
    else:
        mistake = resembling(got, {BUFFERS_COUNTED: [wanted + 2 * b + 1]}, ASSUMED_LAYOUT)
    expect(
        got.tolist() == [wanted],
        f"A {a} → {b} → 1 network ({kind}) has {wanted} parameters; you counted {show(got)[1:-1]}.",
        mistake,
    )


def counts_as_int(env: Session, a: int, b: int) -> None:
    kind = probes.count(env, "plain", a, b)["kind"]
    expect(kind == "int", f"The count came back as a {kind}.", NOT_INT)


# train_epoch

NO_BACKWARD = Mistake(
    "no backward pass", "The optimizer can only use gradients that were computed."
)
NO_STEP = Mistake("no step", "Nothing changes until the optimizer that you were given steps.")
STEP_PER_EPOCH = Mistake("one step per epoch", "The step belongs inside the loop over batches.")
ROWS_MISSED = Mistake(
    "batches missed",
    "Train on every batch, a short last one too. Does the loop return or break early?",
)
STEP_COUNT = Mistake("not one step per batch", "Go through the loader once; step once a batch.")
STEP_TOO_EARLY = Mistake("step before backward", "A step uses the gradients that exist by then.")
NO_ZERO_GRAD = Mistake(
    "gradients pile up", "`backward` adds to the gradients already there. Clear them every batch."
)
ZEROED_TOO_LATE = Mistake(
    "gradients cleared before the step", "Clearing between backward and step leaves nothing to use."
)
BROADCAST = Mistake(
    "(N,) against (N, 1)",
    "A flat tensor and a column broadcast to an N x N table, comparing every prediction with "
    "every target. Keep both in the same shape.",
)
OWN_LOSS = Mistake("loss_fn ignored", "Use the loss function that is passed in.")
LOSS_ORDER = Mistake(
    "loss arguments swapped", "A loss takes the prediction first, then the target."
)
OTHER_GRADIENT = Mistake(
    "wrong gradient", "Step on the gradient of the batch's loss, neither rescaled nor clipped."
)
DETACHED_LOSS = Mistake("loss cut from the graph", "Call `backward` on the loss tensor itself.")
STUCK_IN_EVAL = Mistake(
    "stuck in eval mode",
    "Scoring leaves a model in eval mode, where dropout is off. Put the whole model in training "
    "mode at the start of every epoch.",
)


def trained(env: Session, rows: int, batch: int, factor: float = 1) -> tuple[Any, ...]:
    rng = env.rng()
    X, y = rng.standard_normal((rows, 3), "f4"), 5 * rng.standard_normal((rows, 1), "f4")
    try:
        epochs = probes.train(env, X, y, batch, factor)
    except Raised as error:
        if "does not require grad" in error.detail or "attribute 'backward'" in error.detail:
            error.because(DETACHED_LOSS)
        elif "far more passes" in error.detail:
            error.because(STEP_COUNT)
        raise
    expect(events(epochs[0], "backward"), "No gradient reached the model.", NO_BACKWARD)
    return X, y, epochs


def events(epoch: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    return [event for event in epoch if event["event"] == kind]


def row_numbers(X: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return np.abs(batch.reshape(-1, 1, X.shape[1]) - X).sum(axis=2).argmin(axis=1)


def steps_once_a_batch(env: Session, rows: int, batch: int) -> None:
    X, _, epochs = trained(env, rows, batch)
    batches = math.ceil(rows / batch)
    for epoch in epochs:
        steps = len(events(epoch, "step"))
        used = [k for event in events(epoch, "backward") for k in row_numbers(X, event["x"])]
        signs = {
            NO_STEP: steps == 0,
            ROWS_MISSED: len(set(used)) < rows,
            STEP_PER_EPOCH: steps == 1,
        }
        expect(
            steps == batches and sorted(used) == list(range(rows)),
            f"The loader had {rows} rows in {batches} batches. Rows trained on: {len(used)}. "
            f"Optimizer steps: {steps}.",
            first_true(signs, STEP_COUNT),
        )


def follows_gradient(env: Session, rows: int, batch: int, factor: float = 1) -> None:
    """Each step must use the gradient of mean((prediction - factor y)²) on the latest batch."""
    X, y, epochs = trained(env, rows, batch, factor)
    history = epochs[0] + epochs[1]
    expect(events(history, "step"), "The optimizer never stepped.", NO_STEP)
    earlier, number = np.zeros((1, X.shape[1])), 0
    for before, step in zip([None, *history], history, strict=False):
        if step["event"] != "step":
            continue
        number += 1
        seen = f"Step {number} came without a backward pass before it."
        if before is None or before["event"] != "backward":
            raise Failure(seen, STEP_COUNT if number > 1 else STEP_TOO_EARLY)
        at = row_numbers(X, before["x"])
        out, target, slope = X[at] @ before["weight"].T, y[at], 2 * X[at] / len(at)
        wanted = (out - factor * target).T @ slope
        suspects = {
            ZEROED_TOO_LATE: 0 * wanted,
            NO_ZERO_GRAD: earlier + wanted,
            BROADCAST: (out - factor * target.mean()).T @ slope,
            OWN_LOSS: (out - target).T @ slope,
            LOSS_ORDER: factor * (factor * out - target).T @ slope,
        }
        expect(
            close(step["grad"], wanted, 1e-3, 1e-3 + 1e-5 * np.abs(wanted).max()),
            f"Step {number} used the gradient {show(step['grad'])}; that of `loss_fn` on its "
            f"batch is {show(wanted)}.",
            resembling(step["grad"], suspects, OTHER_GRADIENT),
        )
        earlier = step["grad"]


def trains_in_training_mode(env: Session, rows: int, batch: int) -> None:
    for epoch, mode in zip(trained(env, rows, batch)[2], ("training", "eval"), strict=True):
        expect(
            all(event["training"] for event in events(epoch, "backward")),
            f"The model arrived in {mode} mode, and its layers were trained in eval mode.",
            STUCK_IN_EVAL,
        )


# rmse

NO_ROOT = Mistake("no square root", "That is the mean squared error. RMSE is its square root.")
ABSOLUTE = Mistake("mean absolute error", "Square, then average, and take the root last.")
SUMMED = Mistake("summed, not averaged", "The error must not grow with the number of rows.")
ROOT_TOO_EARLY = Mistake("root before dividing", "Divide by the number of rows inside the root.")
MEAN_FIRST = Mistake("averaged before squaring", "Errors of opposite sign must not cancel.")
NOT_RMSE = Mistake("not the RMSE", "Square each row's error, average over the rows, take the root.")
BATCHED = Mistake(
    "rows weighted unequally",
    "It is right on a few rows and wrong on many. With batches, add up the squared errors of "
    "all rows, and divide and take the root once, at the end.",
)
EPSILON = Mistake("constant added", "Perfect predictions have an RMSE of 0. No epsilon is needed.")
NAN_HIDDEN = Mistake(
    "NaN hidden", "Every row counts. A model that has diverged must not look good."
)
NOT_FLOAT = Mistake("not a float", "Turn a one-value tensor or array into a Python number.")
NO_EVAL = Mistake(
    "scored in training mode",
    "Dropout would stay on. Switch the whole model to eval mode first; turning gradients off is "
    "a different switch.",
)
BUILDS_GRAPH = Mistake(
    "gradients left on",
    "Eval mode does not turn gradients off, and detaching afterwards is too late to save the work.",
)
GRADIENTS_STAY_OFF = Mistake("gradients left off", "Turn them off only while you score.")

ERRORS = np.array([1, -5, 5, 7])  # their RMSE is 5


def scored(env: Session, size: float, repeats: int = 1) -> dict[str, Any]:
    errors = size * ERRORS.repeat(repeats).reshape(-1, 1)
    y = env.rng().integers(-3, 4, errors.shape) + np.arange(len(errors)).reshape(-1, 1) % 4 * 8
    predictions, y = (y + errors).astype("f4"), y.astype("f4")
    return probes.score(env, predictions, y) | {"predictions": predictions, "targets": y}


def gives_rmse(env: Session, size: float) -> None:
    run = scored(env, size)
    got, predictions, y = run["values"], run["predictions"], run["targets"]
    suspects = {
        NO_ROOT: [25 * size**2],
        ABSOLUTE: [4.5 * size],
        SUMMED: [10 * size],
        ROOT_TOO_EARLY: [2.5 * size],
        MEAN_FIRST: [2 * size],
        BROADCAST: [np.linalg.norm(predictions - y.T) / 4],
    }
    expect(
        close(got, [5 * size]),
        f"For the predictions {show(predictions)} and the targets {show(y)}, you returned "
        f"{show(got)[1:-1]}; the RMSE is {5 * size:g}.",
        resembling(got, suspects, NOT_RMSE),
    )
    seen = f"The targets went in as {show(y)} and were left as {show(run['y'])}."
    expect(close(run["y"].ravel(), y.ravel()), seen, INPUT_CHANGED)


def hides_nothing(env: Session, rows: int) -> None:
    y = env.rng().integers(-3, 4, (rows, 1)).astype("f4")
    predictions = y.copy()
    got = probes.score(env, predictions, y)["values"]
    expect(close(got, [0], atol=2e-4), f"Perfect predictions scored {show(got)[1:-1]}.", EPSILON)
    predictions[-1] = math.nan
    try:
        got = probes.score(env, predictions, y)["values"]
    except Raised:
        return  # scikit-learn refuses NaN, which hides nothing either
    seen = f"With NaN among the predictions, you returned {show(got)[1:-1]}."
    expect(not np.isfinite(got).any(), seen, NAN_HIDDEN)


def weighs_rows_equally(env: Session, size: float, repeats: int) -> None:
    gives_rmse(env, size)
    got = scored(env, size, repeats)["values"]
    seen = f"On {4 * repeats} rows you returned {show(got)[1:-1]}; the RMSE is {5 * size:g}."
    expect(close(got, [5 * size]), seen, BATCHED)


def gives_float(env: Session, size: float) -> None:
    kind = scored(env, size)["kind"]
    expect(kind == "float", f"The result has the type {kind}.", NOT_FLOAT)


def model_calls(run: dict[str, Any], what: str) -> list[bool]:
    expect(run["calls"], "The model that was passed in was never called.", NOT_RMSE)
    return [call[what] for call in run["calls"]]


def scores_in_eval_mode(env: Session, size: float) -> None:
    seen = "The model arrived in training mode, and its layers were still in it when they ran."
    expect(not any(model_calls(scored(env, size), "training")), seen, NO_EVAL)


def scores_without_gradients(env: Session, size: float) -> None:
    run = scored(env, size)
    seen = "The model's predictions were recorded for a backward pass."
    expect(not any(model_calls(run, "graph")), seen, BUILDS_GRAPH)
    expect(run["can_learn"], "After the call, the model could not be trained.", GRADIENTS_STAY_OFF)


# record_curves and find_best_epoch

EPOCH_COUNT = Mistake("wrong number of epochs", "Call `train_one_epoch()` exactly `epochs` times.")
MEASURED_EARLY = Mistake("measured before training", "Entry k is the error after k epochs, from 1.")
CURVES_MIXED = Mistake(
    "curves mixed up", "Each list gets one entry an epoch, from its own function."
)
FROM_ZERO = Mistake("epochs counted from 0", "The first entry of a curve belongs to epoch 1.")
HIGHEST = Mistake("wrong direction", "These are errors, so lower is better.")
THE_ERROR = Mistake(
    "error returned for the epoch", "Return when the error was lowest, not how low."
)
LAST_TIE = Mistake("last of equal errors", "Among equals, the earliest epoch wins.")
NEAR_TIE = Mistake(
    "close errors taken as equal",
    "Compare the numbers as they are. A tolerance, rounding or a float32 tensor merges close ones.",
)
CEILING = Mistake("large errors missed", "Errors can be of any size. What does your best start as?")
NOT_LOWEST = Mistake("not the lowest error", "A curve can rise and fall again. Look at all of it.")


def records(env: Session, train: list[float], valid: list[float]) -> None:
    """The lists start with the errors before any training."""
    epochs = len(train) - 1
    run = probes.record(env, train, valid, epochs)
    seen = f"With epochs = {epochs}, `train_one_epoch` was called {run['trained']} times."
    expect(run["trained"] == epochs, seen, EPOCH_COUNT)
    got = run["curves"]
    early = got[0][:1] == train[:1] or got[1][:1] == valid[:1]
    signs = {SWAPPED: got == [valid[1:], train[1:]], MEASURED_EARLY: early}
    expect(
        all(
            close(np.nan_to_num(curve, nan=-1), np.nan_to_num(wanted[1:], nan=-1))
            for curve, wanted in zip(got, (train, valid), strict=True)
        ),
        f"After each epoch the errors were {show(train[1:])} and {show(valid[1:])}; "
        f"you returned {show(got[0])} and {show(got[1])}.",
        first_true(signs, CURVES_MIXED),
    )


def picks(env: Session, errors: list[float], best: int) -> None:
    got = probes.pick(env, errors)
    there = errors[int(got) - 1] if got in range(1, len(errors) + 1) else None
    signs = {
        THE_ERROR: got == errors[best - 1],
        FROM_ZERO: got == best - 1,
        HIGHEST: there == max(errors),
        LAST_TIE: there == errors[best - 1],
        NEAR_TIE: there is not None and math.isclose(there, errors[best - 1], rel_tol=1e-6),
        CEILING: min(errors) > 1e6,
    }
    if got != best:
        marks = {"best epoch": best} | ({} if there is None else {"your answer": int(got)})
        raise Failure(
            f"For the errors {errors} you returned {got:g}; the best epoch is {best}.",
            first_true(signs, NOT_LOWEST),
            curve_picture(errors, marks, "validation error"),
        )
    expect(isinstance(got, int), f"You returned the float {got}.", NOT_INT)
