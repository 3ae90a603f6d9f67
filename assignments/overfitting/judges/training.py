"""The rules of `train_epoch`."""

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
)

from .. import probes
from .common import BROADCAST, first_true, resembling, show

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
