"""One function for each rule of the exercises, and the mistakes that it can name."""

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
    close,
    curve_picture,
    expect,
    values_picture,
)
from reglab.housing import Split, noisy_housing
from reglab.topics.overfitting import judges as basics
from reglab.topics.overfitting.judges import SD_LIMIT, first_true, resembling, show

from . import probes

# dropout and Dropout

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
IGNORES_MODE = Mistake("drops when not training", "Outside training, the input passes through.")
EVAL_SCALED = Mistake("scaled when not training", "Outside training, nothing is scaled either.")
LAYER_MODE = Mistake(
    "layer ignores eval()",
    "`train()` and `eval()` set a module's `training` attribute. Read it on every call, and pass "
    "it on: a constant, an old copy or a layer made inside `forward` does not follow it. "
    "Nor does `self.train`, which is a method and always counts as true.",
)
STAYS_OFF = Mistake(
    "stays off after eval()", "`train()` must bring dropout back, at the same rate."
)
EDGE_ZERO = Mistake("p = 0 mishandled", "With p = 0 nothing is dropped, and the scale is 1.")
EDGE_ONE = Mistake(
    "p = 1 mishandled", "With p = 1 all values become zero. Beware of dividing by 1 - p there."
)
DTYPE = Mistake(
    "dtype changed",
    "A product takes the wider dtype of the two, and new tensors start as float32. "
    "Follow the dtype of `x`.",
)
PRECISION = Mistake("precision lost", "Do not convert `x` to float32 on the way.")
NO_GRADIENT = Mistake(
    "gradient cut",
    "Compute the result from `x` with torch operations. `detach`, `.data`, `no_grad` and NumPy "
    "all cut the path back to the earlier layers.",
)
WRONG_GRADIENT = Mistake("wrong gradient", "The gradient takes the same mask and scale as `x`.")
IN_PLACE = Mistake(
    "input overwritten", "Make a new tensor. Earlier layers still need their output."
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
        raise basics.explain_build(error) from None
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
            f"With p = {p:g}, {dropped.mean():.1%} of values became zero; about {100 * p:.2g}% should.",
            first_true(signs, WRONG_RATE),
            ratio_picture(x, out, p),
        )


def drops_lone_value(env: Session, probe: Probe, p: float) -> None:
    """For p of 0.95 or more, where eight survivals in a row are beyond chance."""
    runs = applied(env, probe, sample(env, 1), p, *[True] * 8)
    seen = f"With p = {p:g}, a tensor of one value survived all of 8 calls."
    expect(not all(run["out"].all() for run in runs), seen, WRONG_RATE)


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


# make_dropout_model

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
        raise basics.explain_build(error) from None
    basics.expect_linears(run)
    return run


def hidden_values(run: dict[str, Any]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each hidden layer: what it gave, and what the next Linear layer got."""
    pairs = [(a["out"], b["in"]) for a, b in zip(run["layers"], run["layers"][1:], strict=False)]
    expect(pairs, "The model has no hidden layer.", basics.WRONG_LAYERS)
    for k, (gave, got) in enumerate(pairs, 1):
        seen = f"Linear layer {k} does not feed the next."
        expect(gave.shape == got.shape, seen, basics.WRONG_LAYERS)
    return pairs


def is_plain_in_eval(env: Session, n_inputs: int, hidden: list[int], p: float) -> None:
    for _ in range(40):  # until a negative prediction can show a ReLU on the output
        run = built(env, n_inputs, hidden, p, False)
        basics.expect_layers(run, n_inputs, hidden)
        for k, (gave, got) in enumerate(hidden_values(run), 1):
            seen = f"In eval mode, hidden layer {k} lost some values."
            expect(got[gave > 1e-30].all(), seen, ALWAYS_ON)
        basics.expect_relus(run)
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
    expect(close(got, gave), seen, ON_OUTPUT if dropped else basics.AFTER_OUTPUT)


# train_housing

NOT_A_COLUMN = Mistake("not one prediction a row", "The model maps (rows, 8) to (rows, 1).")
DIVERGED = Mistake("training diverged", "The predictions are not finite. Lower the learning rate.")
NOT_LEARNED = Mistake(
    "nothing learned",
    "The predictions hardly follow the prices. Train on the arguments, compare column with column "
    "in the loss, and return the model that you trained.",
)
OVERFITTED = Mistake(
    "overfitted",
    "The model fits its noisy training prices more closely than the true prices do, or nearly, "
    "so it has memorised noise. Use dropout, and keep the best epoch's weights.",
)
UNDERFITTED = Mistake(
    "underfitted",
    "The model is poor on its training rows too. Try more epochs or patience, another learning "
    "rate, or a lower dropout rate.",
)
NO_DROPOUT = Mistake(
    "no dropout", "The model that you return must hold dropout, at a rate above 0."
)
LAST_WEIGHTS = Mistake(
    "last weights returned", "Return the weights of the epoch with the lowest validation error."
)
ONE_EPOCH = Mistake(
    "only one epoch to choose from", "Train for many epochs, and validate after each of them."
)
VALIDATION_UNUSED = Mistake(
    "validation rows unused", "Let the error on the validation rows choose the epoch to keep."
)


def fit(env: Session, task: Split, y_valid: np.ndarray, seed: int) -> dict[str, Any]:
    X = np.vstack([task.X_test, task.X_train])
    run = probes.fit(env, [task.X_train, task.y_train, task.X_valid, y_valid], X, seed)
    shape = run["predictions"].shape
    seen = f"{len(X)} rows gave predictions of shape {shape}."
    expect(shape in ((len(X), 1), (len(X),)), seen, NOT_A_COLUMN)
    return run


def error_of(predictions: np.ndarray, y: np.ndarray) -> float:
    return float(np.linalg.norm(predictions.ravel() - y.ravel().astype(float)) / math.sqrt(len(y)))


def trained(env: Session) -> dict[str, Any]:
    """The one training run that the cases share. A model that learned nothing fails them all."""

    def train() -> dict[str, Any]:
        rng = env.rng()
        task, seed = noisy_housing(rng), int(rng.integers(2**32))
        run = fit(env, task, task.y_valid, seed)
        expect(np.isfinite(run["predictions"]).all(), "It predicted NaN or infinity.", DIVERGED)
        test, train = np.split(run["predictions"].ravel(), [len(task.X_test)])
        errors = {"rmse": error_of(test, task.y_test), "training": error_of(train, task.y_train)}
        # The noise alone gives a training RMSE of 1, and a good model about 1.15.
        overfitted = errors["training"] < 1.05
        learned = overfitted or errors["rmse"] < 1.08  # the best constant scores 1.15
        return (
            run | errors | {"task": task, "seed": seed, "overfit": overfitted, "learned": learned}
        )

    return env.once("run", train)


def expect_score(run: dict[str, Any], good: bool, limit: float) -> None:
    if not good:
        signs = {NOT_LEARNED: not run["learned"], OVERFITTED: run["overfit"]}
        seen = (
            f"Your model's RMSE on unseen districts was {run['rmse']:.3f}; the limit is {limit:g}."
        )
        raise Failure(seen, first_true(signs, UNDERFITTED), discreet=seen)


def meets_threshold(env: Session) -> None:
    run = trained(env)
    expect_score(run, env.at_most("threshold", run["rmse"], env.threshold), env.threshold)


def comes_close(env: Session) -> None:
    run, limit = trained(env), round(env.threshold + 0.1, 6)
    expect_score(run, run["rmse"] <= limit, limit)


def has_dropout(env: Session) -> None:
    run = trained(env)
    expect_score(run, run["learned"], env.threshold)
    seen = "In training mode, two calls on the same rows gave the same predictions."
    expect(not np.array_equal(*run["train"]), seen, NO_DROPOUT)
    seen = "In eval mode, two calls on the same rows gave different predictions."
    expect(close(*run["eval"]), seen, ALWAYS_ON)


def returned_best(history: list[dict[str, Any]]) -> bool:
    return len(history) > 1 and min(history, key=lambda each: each["errors"])["returned"]


def follows_validation(env: Session) -> None:
    run = trained(env)
    expect_score(run, run["learned"], env.threshold)
    if returned_best(run["history"]) and not run["history"][-1]["returned"]:
        return
    # The last epoch may truly have been the best, or the error may not be the RMSE. So repeat the
    # run with the validation prices upside down: then learning makes any error worse.
    task = run["task"]
    mean = task.y_valid.mean()
    again = fit(env, task, mean - 10 * (task.y_valid - mean), run["seed"])
    history = again["history"]
    setting = "We ran it again with the validation prices reversed, so that early epochs score best"
    expect(
        not np.array_equal(again["predictions"], run["predictions"])
        or (returned_best(history) and returned_best(run["history"])),
        f"{setting}. The very same model came back.",
        ONE_EPOCH if len(history) == 1 else VALIDATION_UNUSED,
    )
    if history and history[-1]["returned"]:
        errors = np.array([each["errors"] for each in history])
        curve = (errors[:, 0] / math.sqrt(len(task.y_valid))).tolist()
        marks = {"best epoch": int(np.argmin(curve)) + 1, "weights returned": len(curve)}
        expect(
            not (errors < 0.999 * errors[-1]).all(axis=1).any(),
            f"{setting}. The model still came back with the weights of its last epoch.",
            LAST_WEIGHTS,
            curve_picture(curve, marks, "validation RMSE"),
        )
