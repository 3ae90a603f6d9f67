"""The rules of `fit_early_stopping` on the weights that it leaves, and all rules at once."""

import math

import numpy as np

from reglab.checks import Mistake, Session, close, curve_picture, expect

from .. import probes
from .stopping import (
    PATIENCE,
    compares_any_size,
    counts_in_a_row,
    ignores,
    reports_early_stop,
    stops_on_time,
)
from .tracking import (
    BUMPY,
    NOT_CALLED,
    WRONG_BEST,
    WRONG_LAST,
    expect_epochs,
    explained_by,
    failure,
    fit,
    reports_epochs,
    rolled_back,
    tracks_best,
    valley,
)

NOT_RESTORED = Mistake(
    "best weights not restored",
    "The caller's model still has its last weights. Load the best ones into it: assigning to the "
    "name `model` changes nothing outside your function.",
)
ALIAS = Mistake(
    "snapshot is not a copy",
    "Weights were loaded, but they were the last ones. A `state_dict()` shares its tensors with "
    "the live model, and so does a shallow copy. Copy the tensors, on improvements only.",
)
WRONG_SNAPSHOT = Mistake(
    "snapshot from the wrong epoch", "Save all the weights right after each new best error."
)
ONLY_ON_STOP = Mistake(
    "restored only after an early stop", "Running out of epochs must leave the best weights too."
)
ROLLED_BACK = Mistake("restored during training", "Put the best weights back once, at the end.")
BUFFERS = Mistake(
    "buffers not restored",
    "`parameters()` leaves out buffers, such as batch norm's statistics and its integer counter. "
    "Save and restore the whole `state_dict()`.",
)
ROUNDED = Mistake("snapshot rounded", "Copy each tensor in the dtype that it has.")
SOME_RULE = Mistake(
    "rules not met together", "Trace by hand a curve that mixes setbacks, ties and NaN."
)


def single_rules(env: Session) -> None:
    """For the cases that apply all the rules at once."""
    tracks_best(env)
    reports_epochs(env, BUMPY, 3)
    reports_early_stop(env, 3, 2)
    stops_on_time(env, 3, 3)
    counts_in_a_row(env, 4)
    ignores(env, 0.5, 2, 3)
    ignores(env, math.nan, 3, 3)
    compares_any_size(env, [3, 2, 1, 0, 4, 5, 6, 7, 8], 2, 4)
    restores_weights(env, 3, 3, 9)
    restores_weights(env, 1, 2, 6)
    restores_weights(env, 2, 10, 5)


@explained_by(tracks_best)
def restores_weights(env: Session, best: int, patience: int, max_epochs: int) -> None:
    run, last = valley(env, best, patience, max_epochs), min(best + patience, max_epochs)
    if rolled_back(run):
        what = "an epoch did not start from the weights that the one before it left"
        raise failure(run, what, ROLLED_BACK, best, last)
    if run["weights"] != [best]:
        mistake = WRONG_SNAPSHOT
        if run["weights"] == [run["trained"]]:
            mistake = ALIAS if run["loads"] else NOT_RESTORED
            if last == max_epochs and valley(env, best, 2, best + 5)["weights"] == [best]:
                mistake = ONLY_ON_STOP
        held = " and ".join(f"{epoch:g}" for epoch in run["weights"])
        what = f"the model was left with the weights of epoch {held}; the best epoch is {best}"
        raise failure(run, what, mistake, best, last)


def restores_buffers(env: Session, best: int) -> None:
    restores_weights(env, best, 2, best + 5)
    for run in (valley(env, best, 2, best + 5), valley(env, best, 5, best + 2)):
        if run["buffers"] != run["weights"]:
            what = "the weights and the buffers were left from different epochs"
            raise failure(run, what, BUFFERS, best, best + 2)
        expect(run["fraction"], "Float64 weights came back with their last digits lost.", ROUNDED)


@explained_by(single_rules)
def follows_all_rules(
    env: Session, errors: list[float], patience: int, best: int, last: int
) -> None:
    run = fit(env, errors, patience)
    expect_epochs(run, best, last, SOME_RULE)
    expect(run["weights"] == [best], "Another epoch's weights were left.", SOME_RULE)


@explained_by(single_rules)
def stops_real_run(env: Session, patience: int, max_epochs: int) -> list[float]:
    """Judges a small real run by the curve that it recorded, and returns that curve."""
    rng = env.rng()
    X = rng.standard_normal((24, 10), "f4")
    y = 2 * X[:, :1] + rng.standard_normal((24, 1), "f4")
    run = probes.real(env, X, y, patience, max_epochs)
    curve = run["curve"]
    expect(curve, "`train_one_epoch` was never called.", NOT_CALLED)
    best = int(np.argmin(curve)) + 1
    last = min(best + patience, max_epochs)
    marks = {"best epoch": best, "you stopped": len(curve)}
    picture = curve_picture(curve, marks, "validation error of a real run")
    expect(
        run["epochs"] == [best, last] and len(curve) == last,
        f"A real run with patience {patience} had its lowest error in epoch {best} and lasted "
        f"{len(curve)} epochs. You returned {tuple(run['epochs'])}.",
        WRONG_BEST if run["epochs"][0] != best else PATIENCE if len(curve) != last else WRONG_LAST,
        picture,
    )
    expect(
        close(run["error"], curve[best - 1], 1e-6),
        f"The lowest error was {curve[best - 1]:.4f}; the model was left at {run['error']:.4f}.",
        NOT_RESTORED if close(run["error"], curve[-1], 1e-6) else WRONG_SNAPSHOT,
        picture,
    )
    return curve
