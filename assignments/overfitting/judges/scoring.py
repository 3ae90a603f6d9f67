"""The rules of `rmse`."""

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

from .. import probes
from .common import BROADCAST, INPUT_CHANGED, resembling, show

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
