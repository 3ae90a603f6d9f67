"""The rules of the model selection exercises, and the mistakes that break them."""

import io
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from reglab import spikes
from reglab.checks import Failure, Mistake, Session, close, curve_picture, expect, values_picture

from ..penalties.judges import COUNT, PERCENT, ROUNDED, Rivals, explained, matching, shown
from . import probes

# accuracy

ERROR_RATE = Mistake("error rate", "That is the fraction that is wrong.")
WRONG_AXIS = Mistake(
    "wrong axis",
    "The scores have one row per trial and one column per class. Find the best column in each row.",
)
LOWEST_SCORE = Mistake(
    "lowest score chosen", "The model's answer is the class with the highest score."
)
NEVER_RIGHT = Mistake(
    "no row counted",
    "For each row, compare the label with the position of that row's highest score: not with the "
    "score itself, and not with one position for the whole table. Divide with `/`, not `//`.",
)
CUT_OFF = Mistake(
    "cut-off on the scores",
    "Raw scores are not probabilities. The highest wins, however low it is.",
)
ALL_PAIRS = Mistake(
    "every pair compared",
    "A column compared with a 1-D tensor broadcasts to a square table. Keep both sides 1-D.",
)
DENOMINATOR = Mistake("wrong denominator", "Divide the number of right rows by the number of rows.")
BATCHES = Mistake(
    "rows weighted unequally",
    "Every row counts once. If you work in batches, use them all and add up the hits: "
    "a mean of batch means overweights a short last batch.",
)
PER_CLASS = Mistake(
    "balanced accuracy",
    "You used the other convention. Here each row counts equally, not each class.",
)
FIXED_SHAPE = Mistake(
    "assumes a shape", "There may be one row, or two classes, or many. A bare `squeeze()` is risky."
)
NO_EVAL = Mistake(
    "not in eval mode",
    "Dropout stays on until the model and all its layers are put in eval mode. "
    "`no_grad` does not do that.",
)
TENSOR_RESULT = Mistake("tensor, not float", "Turn the one-element tensor into a Python number.")
NOT_AVERAGED = Mistake("not averaged", "Return one number for all the rows together.")
BOOLEAN_MEAN = Mistake(
    "mean of booleans", "PyTorch does not average booleans. Convert or count them."
)
ACCURACY_ERRORS = {
    "must match the size": WRONG_AXIS,
    "could not infer output dtype": BOOLEAN_MEAN,
    "Dimension out of range": FIXED_SHAPE,
    "cannot be converted to Scalar": NOT_AVERAGED,
    "is invalid for input of size": FIXED_SHAPE,
}


@dataclass(frozen=True)
class Scored:
    value: float
    is_tensor: bool
    right: bool
    said: str
    mistake: Mistake | None


def _score(env: Session, rows: int, classes: int, hits: int, fickle: bool = False) -> Scored:
    """The last `hits` rows are right. In the others the label comes second, or last in row 0."""
    rng, row = env.rng(), np.arange(rows)
    y = (row**2 // 5 + rng.integers(classes)) % classes
    missed = row < rows - hits
    predicted = (y + missed) % classes
    scores = rng.uniform(-3, -2, (rows, classes))
    scores[row, predicted] += rng.uniform(1.1, 1.8, rows)
    scores[missed, y[missed]] = np.where(row[missed], -2, -4)
    scores += 3 * (row[:, None] % 2)  # so that no fixed cut-off finds the winner
    with explained(ACCURACY_ERRORS):
        seen = probes.score(env, scores.astype("f4"), y, fickle)
    shape = seen["value"].shape
    expect(seen["value"].size == 1, f"You returned a tensor of shape {shape}.", NOT_AVERAGED)
    value, wanted, pairs = seen["value"].item(), hits / rows, (predicted[:, None] == y).sum()
    denominators = (classes, rows * classes, rows + 1, max(rows - 1, 1))
    rivals = [
        (0, NEVER_RIGHT),
        (100 * wanted, PERCENT),
        (hits, COUNT),
        (1 - wanted, ERROR_RATE),
        (pairs / rows, ALL_PAIRS),
        (pairs / rows**2, ALL_PAIRS),
        (1 / rows, LOWEST_SCORE),
        *[(hits / wrong, DENOMINATOR) for wrong in denominators],
        (np.mean([np.mean(~missed[y == label]) for label in set(y)]), PER_CLASS),
        *[(np.mean((scores > cut).argmax(axis=1) == y), CUT_OFF) for cut in (0, 0.5)],
        *[(round(wanted, digits), ROUNDED) for digits in (2, 3, 4)],
    ]
    said = f"With {hits} of {rows} rows right and {classes} classes, you returned {value:.6g}"
    right, mistake = close(value, wanted, rtol=1e-6), matching(value, rivals)
    return Scored(value, seen["tensor"], right, f"{said}; it should be {wanted:.6g}.", mistake)


def scores_rows(env: Session, rows: int, classes: int) -> None:
    seen = _score(env, rows, classes, hits=rows - 3 - int(env.rng().integers(rows // 5)))
    expect(seen.right, seen.said, seen.mistake)


def scores_any_size(env: Session) -> None:
    scores_rows(env, rows=11, classes=3)
    for rows, classes, hits in ((1, 3, 1), (9, 2, 7), (13, 6, 10), (5, 3, 0)):
        seen = _score(env, rows, classes, hits)
        expect(seen.right, seen.said, FIXED_SHAPE)
    seen = _score(env, 1031, 3, hits=int(env.rng().integers(300, 400)))
    expect(seen.right, seen.said, BATCHES)


def _score_that_varies(env: Session, hits: int) -> Scored:
    """Right or wrong, it must at least depend on the predictions."""
    seen, worse = _score(env, 23, 3, hits), _score(env, 23, 3, 3)
    expect(seen.right or seen.value != worse.value, seen.said, seen.mistake)
    return seen


def scores_in_eval_mode(env: Session) -> None:
    hits = int(env.rng().integers(14, 22))
    steady, fickle = _score_that_varies(env, hits), _score(env, 23, 3, hits, fickle=True)
    expect(
        close(fickle.value, steady.value),
        f"The model arrived in training mode, where it answers differently. {fickle.said}",
        NO_EVAL if steady.right else steady.mistake,
    )


def scores_as_float(env: Session) -> None:
    expect(not _score_that_varies(env, 16).is_tensor, "You returned a tensor.", TENSOR_RESULT)


# make_classifier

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
UNREGISTERED = Mistake(
    "layers not registered",
    "An optimizer never sees layers that are kept in a plain list or made inside `forward`. "
    "`nn.Sequential` and `nn.ModuleList` register them.",
)
EXTRA_PARAMETERS = Mistake(
    "extra parameters", "The Linear layers that run are the only ones needed."
)
NO_RELU = Mistake(
    "ReLU missing", "Each hidden layer needs its ReLU, and no other activation or normalization."
)
OUTPUT_CHANGED = Mistake(
    "output is not raw scores",
    "Nothing follows the last Linear layer. Cross-entropy applies softmax itself.",
)
NO_DROPOUT = Mistake("dropout missing", "Every hidden layer is followed by dropout at rate `p`.")
KEEP_RATE = Mistake(
    "p is the keep rate", "You used the other convention. `p` is the chance of dropping a value."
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
    with explained(BUILD_ERRORS):
        runs = probes.trace(env, arguments, X, modes)
    call = f"In `make_classifier{tuple(arguments)}`"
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


def _links(call: str, run: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """What each hidden layer gave, and what the next layer got."""
    links = [(before["out"], after["in"]) for before, after in pairwise(run["layers"])]
    expect(links, f"{call}, there is no hidden layer.", DEPTH)
    fits = all(gave.shape == got.shape for gave, got in links)
    expect(fits, f"{call}, a layer's input has another shape than the last one's output.", SIZES)
    return links


def has_relus(env: Session) -> None:
    call, _, (run,), _ = _trace(env, 3, 0.0, [False])
    rests = _rests(env)
    for number, (gave, got) in enumerate(_links(call, run), 1):
        worst = np.abs(got - gave.clip(min=0)).argmax()
        seen = f"{call}, hidden layer {number} gave {gave.flat[worst]:.3g}"
        seen += f" and the next layer got {got.flat[worst]:.3g}."
        expect(close(got, gave.clip(min=0)), seen, NO_RELU if rests else ALWAYS_DROPS)
    last = run["layers"][-1]["out"]
    seen = f"{call}, the last layer's scores start {shown(last.ravel()[:3])}"
    seen += f" and the model's output starts {shown(run['out'].ravel()[:3])}."
    expect(close(run["out"], last), seen, OUTPUT_CHANGED)


def drops_hidden_units(env: Session) -> None:
    rng = env.rng()
    for p in (round(rng.uniform(0.1, 0.25), 2), round(rng.uniform(0.65, 0.8), 2)):
        call, X, (resting, run), _ = _trace(env, 3, p, [False, True], rows=120)
        layers = run["layers"]
        expect(close(layers[0]["in"], X), f"{call}, the inputs were changed.", MISPLACED_DROPOUT)
        lost = resting["out"].all() and np.mean(run["out"] == 0) > 0.02
        expect(not lost, f"{call}, some of the scores became 0.", MISPLACED_DROPOUT)
        for number, (gave, got) in enumerate(_links(call, run), 1):
            _expect_dropout(env, f"{call}, after hidden layer {number}", gave, got, p)


def _expect_dropout(env: Session, where: str, gave: np.ndarray, got: np.ndarray, p: float) -> None:
    active = gave > 1e-6
    expect(active.any(), f"{where}, no unit was active.", NO_RELU)
    factors = got[active] / gave[active]
    share, sd = np.mean(factors == 0), math.sqrt(p * (1 - p) / factors.size)
    emptied = (~(got * active).any(axis=1)).sum()
    by_chance = (p ** active.sum(axis=1)).sum()
    seen = f"{where}, {emptied} of {len(got)} rows lost every unit."
    whole = emptied > by_chance + 7 * math.sqrt(by_chance) + 4
    expect(
        not (whole and ((got != 0) | ~active).all(axis=1).sum() > len(got) / 8), seen, WHOLE_ROWS
    )
    marks = {"dropped": 0, "kept": 1 / (1 - p)}
    picture = values_picture(factors, marks, "factor applied to each active unit")
    reversed_rate = abs(share - (1 - p)) < 5 * sd
    expect(
        env.at_most("dropped share, in sd from p", abs(share - p) / sd, 6.5),
        f"{where}, {share:.0%} of the active units were dropped; about {p:.0%} should be.",
        NO_DROPOUT if not share else KEEP_RATE if reversed_rate else RATE_IGNORED,
        picture,
    )
    kept = factors[factors != 0]
    expect(kept.size, f"{where}, every unit was dropped.", RATE_IGNORED)
    expect(
        close(kept * (1 - p), np.ones_like(kept), rtol=1e-3),
        f"{where}, kept units were multiplied by {np.median(kept):.3g}, not {1 / (1 - p):.3g}.",
        NO_RELU if np.ptp(kept) > 0.01 else NOT_RESCALED if close(kept[0], 1) else RATE_IGNORED,
        picture,
    )


def _rests(env: Session) -> bool:
    _, _, (_, first, second), _ = _trace(env, 2, 0.4, [True, False, False])
    return close(first["out"], second["out"])


def rests_in_eval_mode(env: Session) -> None:
    expect(_rests(env), "In eval mode, the same inputs gave two different outputs.", ALWAYS_DROPS)
    call, _, (run,), _ = _trace(env, 2, 0.4, [False])
    for gave, got in _links(call, run):
        seen = f"{call}, in eval mode, positive values changed between the layers."
        expect(close(got[gave > 0], gave[gave > 0]), seen, NO_RELU)


# choose_strength

CHOSE_ON_TEST = Mistake(
    "chosen on the test set",
    "Some published lessons do this. The winner's test score is then the luckiest of several, "
    "and no longer an honest estimate. Let validation choose.",
)
CHOSE_LOWEST = Mistake(
    "lower taken for better", "These scores are like accuracy: higher is better."
)
POSITION = Mistake(
    "position, not strength", "Return the strength itself, not its place in the list."
)
SWAPPED = Mistake("order swapped", "The docstring gives the order of the two results.")
NOT_THE_BEST = Mistake(
    "best not tracked", "Try every strength, and compare each score with the best one so far."
)
STARTS_AT_ZERO = Mistake(
    "best starts too high", "A score can be 0 or negative. The first real one must always count."
)
ZERO_SKIPPED = Mistake(
    "strength 0 skipped", "0 is a candidate too, though Python treats it as false."
)
TIE_BY_ORDER = Mistake(
    "tie broken another way", "Of equal scores, take the larger strength, wherever it stands."
)
PEEKS = Mistake(
    "test set used more than once", "Only the winner sees the test set, once, at the end."
)
VALID_REPORTED = Mistake(
    "validation score reported",
    "The winner's validation score is optimistic. Return its test score.",
)
OTHER_MODEL = Mistake(
    "wrong model tested", "Keep the winning model. The last one fitted need not be it."
)
REFITTED = Mistake(
    "not fitted once each",
    "Training is slow, and a second run gives another model. Fit each once, and keep the best.",
)
NOT_A_MODEL = Mistake(
    "scored without a model", "`validate` and `test` take a model that `fit` returned."
)


@dataclass(frozen=True)
class Sweep:
    strengths: list[float]
    valid: list[float]
    test: list[float]
    chosen: float
    reported: float
    log: list[Any]

    def calls(self, name: str) -> list[int]:
        return [place for called, place in self.log if called == name]

    def expect_choice(self, place: int, otherwise: Mistake) -> None:
        rivals: Rivals = [(self.test[place], SWAPPED), (place or math.nan, POSITION)]
        if len(self.calls("test")) > 1:
            rivals.append((self.strengths[int(np.argmax(self.test))], CHOSE_ON_TEST))
        if otherwise is NOT_THE_BEST:
            rivals.append((self.strengths[int(np.argmin(self.valid))], CHOSE_LOWEST))
        expect(
            close(self.chosen, self.strengths[place], atol=0),
            f"Strengths {self.strengths} had validation scores {shown(self.valid)}. "
            f"You chose {self.chosen:g}; it should be {self.strengths[place]:g}.",
            matching(self.chosen, rivals) or otherwise,
        )


def _sweep(env: Session, ranks: list[float], sizes: tuple[int, ...], shift: float = 0) -> Sweep:
    """`ranks` orders the validation scores, and `sizes` the strengths. Test prefers place 2."""
    rng, no_winner = env.rng(), STARTS_AT_ZERO if shift else OTHER_MODEL
    unit, base = int(rng.integers(4, 10)), rng.uniform(0.4, 0.5)
    strengths = [unit * 10**size / 1e6 if size else 0.0 for size in sizes]
    valid = [round(base, 2) + shift + rank / 16 for rank in ranks]
    test = [
        round(base, 2) + 0.003 + 0.01 * place + 0.3 * (place == 2) for place in range(len(ranks))
    ]
    with explained(
        {"`validate` takes": NOT_A_MODEL, "`test` takes": no_winner, "local variable": no_winner}
    ):
        seen = probes.sweep(env, strengths, valid, test)
    chosen, reported = seen["result"]
    return Sweep(strengths, valid, test, chosen, reported, seen["log"])


def _ordinary_sweep(env: Session) -> Sweep:
    """Place 3 wins, after a dip and before a late rise."""
    return _sweep(env, [3, 0, 4, 6, 1, 2], (1, 2, 3, 4, 5, 6))


def chooses_on_validation(env: Session) -> None:
    _ordinary_sweep(env).expect_choice(3, NOT_THE_BEST)
    _sweep(env, [1, 0, 2, 3], (4, 2, 3, 1)).expect_choice(3, NOT_THE_BEST)
    _sweep(env, [2.02, 0, 1, 2], (1, 2, 3, 4)).expect_choice(0, NOT_THE_BEST)
    _sweep(env, [1], (3,)).expect_choice(0, NOT_THE_BEST)
    _sweep(env, [1, 3, 2, 0], (1, 2, 3, 4), shift=-5).expect_choice(1, STARTS_AT_ZERO)
    _sweep(env, [3, 2, 1, 0], (0, 2, 3, 4)).expect_choice(0, ZERO_SKIPPED)


def prefers_the_stronger(env: Session) -> None:
    _ordinary_sweep(env).expect_choice(3, NOT_THE_BEST)
    _sweep(env, [3, 3, 1, 3, 0], (2, 4, 5, 3, 1)).expect_choice(1, TIE_BY_ORDER)


def tests_the_winner(env: Session) -> None:
    sweep = _ordinary_sweep(env)
    tested = sweep.calls("test")
    seen = f"`test` was called {len(tested)} times; it should be called once."
    expect(len(tested) == 1, seen, PEEKS if tested else VALID_REPORTED)
    (place,) = tested
    seen = f"You chose {sweep.chosen:g} and tested the model for {sweep.strengths[place]:g}."
    expect(place == 3 or close(sweep.chosen, sweep.strengths[place]), seen, OTHER_MODEL)
    seen = f"`test` gave {sweep.test[place]:.4g}, and you returned {sweep.reported:.4g}."
    rivals = [(sweep.valid[place], VALID_REPORTED), (sweep.strengths[place], SWAPPED)]
    expect(close(sweep.reported, sweep.test[place]), seen, matching(sweep.reported, rivals))


def fits_each_once(env: Session) -> None:
    sweep = _ordinary_sweep(env)
    fitted = [sweep.strengths[place] for place in sweep.calls("fit")]
    seen = f"For strengths {sweep.strengths}, `fit` was called with {fitted}."
    expect(sorted(fitted) == sweep.strengths, seen, REFITTED)


# stopping_epoch

LATE = Mistake(
    "one epoch late",
    "You used the other convention: some lessons stop once the count exceeds the patience. "
    "Stop as soon as it reaches it.",
)
EARLY = Mistake("one epoch early", "The best epoch itself does not use up any patience.")
FROM_ZERO = Mistake("epochs counted from 0", "`scores[0]` belongs to epoch 1, for both results.")
LOWER_IS_BETTER = Mistake(
    "wrong direction", "This curve is a score, not an error: higher is better."
)
NEVER_STOPS = Mistake(
    "never stops", "Once patience has run out, the rest of the curve never happens."
)
SEES_AHEAD = Mistake(
    "looks past the stop",
    "A run that has stopped cannot know of later epochs, however good they are.",
)
BEST_IS_LAST = Mistake(
    "best epoch not kept", "Remember the epoch of the best score when you meet it."
)
SCORE_RETURNED = Mistake("score, not epoch", "Both results are epoch numbers.")
PATIENCE = Mistake(
    "patience miscounted", "Count the epochs since the best one, and compare that with `patience`."
)
NO_RESET = Mistake(
    "counter never reset", "Only epochs in a row count. An improvement starts the count again."
)
PREVIOUS = Mistake(
    "compared with the previous epoch",
    "An improvement beats the best score so far, not just the last one.",
)
CURVE_END = Mistake(
    "end of the curve mishandled", "If patience never runs out, the last epoch is the curve's last."
)
TIE_IMPROVES = Mistake(
    "tie is progress", "An equal score is no improvement, and the earlier epoch stays best."
)
TIE_IS_FREE = Mistake(
    "tie costs no patience", "Every epoch that is not an improvement uses up patience."
)
MIN_GAIN = Mistake(
    "small gain ignored",
    "You used the other convention: some libraries ask for a minimum gain. Here any gain counts.",
)
ZERO_IS_FALSE = Mistake(
    "0 taken for no score", "Python treats 0.0 as false, but it is a score like any other."
)
NAN_IMPROVES = Mistake(
    "NaN is progress",
    "Every comparison with NaN is false, so ask 'is it better?', not 'is it worse?'.",
)
NAN_IS_FREE = Mistake(
    "NaN skipped", "A NaN epoch is an epoch without improvement. It uses up patience."
)
NAN_STOPS = Mistake("NaN ends the run", "One NaN is just an epoch without improvement.")
NAN_STICKS = Mistake(
    "first NaN sticks", "Nothing compares as higher than NaN, so it must never be the best."
)


@dataclass(frozen=True)
class Curve:
    """Drawn from a plan, so that the right epochs are known without replaying it."""

    scores: list[float]
    patience: int
    best: int
    last: int


def _curve(rng: np.random.Generator, plan: str, patience: int, shift: float = 0) -> Curve:
    """One letter an epoch: + a new best, ^ a tiny one, = a tie, n NaN, - a fall, / a rise that
    stays below the best. The run ends at |, or with the plan."""
    best, low, scores = rng.uniform(0.35, 0.45) + shift, 0.0, []
    step = 0.4 / max(plan.count("+"), 6)
    for letter in plan.replace("|", ""):
        if letter in "+^":
            best, low = best + (rng.uniform(0.5, 1) * step if letter == "+" else 2e-6), 0.0
        elif letter in "-/":
            low = low + rng.uniform(0.015, 0.03) if letter == "-" else low * 0.7
        scores.append(math.nan if letter == "n" else best - low * (letter in "-/"))
    run = plan.partition("|")[0]
    return Curve(scores, patience, len(run.rstrip("-/=n")), len(run))


def _expect_epochs(
    env: Session, curve: Curve, rivals: Rivals, otherwise: Mistake | None, slip: Any = (0, 0)
) -> None:
    with explained({"local variable": otherwise or NAN_STICKS}):
        best, last = got = probes.replay(env, curve.scores, curve.patience)
    if got in ([curve.best, curve.last], [curve.best + slip[0], curve.last + slip[1]]):
        return
    marks = {
        "right best": curve.best,
        "right stop": curve.last,
        "your best": best,
        "your stop": last,
    }
    marks = {f"{name}: {at}": at for name, at in marks.items() if isinstance(at, int)}
    listed = shown(curve.scores) if len(curve.scores) <= 20 else f"{len(curve.scores)} epochs"
    raise Failure(
        f"With patience {curve.patience} and {listed}, you returned ({best:g}, {last:g}); "
        f"it should be ({curve.best}, {curve.last}).",
        matching([best - slip[0], last - slip[1]], rivals) or otherwise,
        curve_picture(curve.scores, marks, "score"),
    )


def _rise(rng: np.random.Generator) -> str:
    return "+" * int(rng.integers(3, 7))


def _expect_plain_stop(env: Session, curve: Curve) -> None:
    best, last, end = curve.best, curve.last, len(curve.scores)
    peak = int(np.argmax(curve.scores)) + 1
    rivals = [
        ((best, last + 1), LATE),
        ((best, last - 1), EARLY),
        *[(pair, FROM_ZERO) for pair in ((best - 1, last - 1), (best - 1, last))],
        ((last, best), SWAPPED),
        ((1, 1 + curve.patience), LOWER_IS_BETTER),
        ((0, curve.patience), LOWER_IS_BETTER),
        ((peak, end), NEVER_STOPS),
        ((best, end), NEVER_STOPS),
        ((peak, last), SEES_AHEAD),
        ((last, last), BEST_IS_LAST),
        ((curve.scores[best - 1], last), SCORE_RETURNED),
    ]
    _expect_epochs(env, curve, rivals, PATIENCE)


def _slip(env: Session) -> tuple[int, int]:
    """An answer that is off by one pays for that once, and is not failed for it in every case."""
    curve = _curve(env.rng(), "++++---|---", 3)
    best, last = probes.replay(env, curve.scores, curve.patience)
    if best - curve.best in (-1, 0) and last - curve.last in (-1, 0, 1):
        return int(best - curve.best), int(last - curve.last)
    _expect_plain_stop(env, curve)
    return 0, 0


def stops_on_time(env: Session) -> None:
    rng = env.rng()
    _expect_plain_stop(env, _curve(rng, _rise(rng) + "---|---", 3))
    _expect_plain_stop(env, _curve(rng, _rise(rng) + "--|--+", 2))
    _expect_plain_stop(env, _curve(rng, "+-|+++", 1))
    _expect_plain_stop(env, _curve(rng, "+" * int(rng.integers(280, 330)) + "-" * 40 + "|---", 40))


def waits_afresh(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    curve = _curve(rng, _rise(rng) + "--+--+--+----|---", 4)
    _expect_epochs(env, curve, [], NO_RESET, slip)
    curve = _curve(rng, _rise(rng) + "--//|///", 4)
    _expect_epochs(env, curve, [], PREVIOUS, slip)


def ends_with_the_curve(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    for plan, patience in ((_rise(rng) + "--", 5), (_rise(rng), 2), ("+", 3)):
        mistake = FROM_ZERO if slip[0] else CURVE_END
        try:
            _expect_epochs(env, _curve(rng, plan, patience), [], mistake)
        except Failure as failure:
            if type(failure) is Failure:
                failure.mistake = mistake  # falling off the loop returns None
            raise


def needs_a_strict_gain(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    curve = _curve(rng, _rise(rng) + "==--|-----", 4)
    later = [((curve.best + 2, curve.last + wait), TIE_IMPROVES) for wait in (0, 2)]
    _expect_epochs(env, curve, later, TIE_IS_FREE, slip)
    _expect_epochs(env, _curve(rng, _rise(rng) + "^---|---", 3), [], MIN_GAIN, slip)


def survives_nan(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    curve = _curve(rng, _rise(rng) + "n-n-|------", 4)
    best, last = curve.best, curve.last
    rivals = [
        ((best, best + 1), NAN_STOPS),
        ((best, best), NAN_STOPS),
        *[((best, last + wait), NAN_IS_FREE) for wait in (1, 2, 3)],
    ]
    _expect_epochs(env, curve, rivals, NAN_IMPROVES, slip)
    _expect_epochs(env, _curve(rng, _rise(rng) + "n+---|---", 3), [], None, slip)
    start = "n" if slip[1] < slip[0] else "nn"  # as many as this answer's patience can bear
    stuck = [((best, last), NAN_STICKS) for best in (0, 1) for last in range(2, 16)]
    _expect_epochs(env, _curve(rng, start + _rise(rng) + "---|---", 3), stuck, None, slip)


def takes_any_scores(env: Session) -> None:
    rng, slip = env.rng(), _slip(env)
    for shift in (-1, -2000, 80):
        curve = _curve(rng, _rise(rng) + "---|---", 3, shift)
        _expect_epochs(env, curve, [], STARTS_AT_ZERO, slip)
    curve = _curve(rng, "+++n+---|---", 3, -3)
    _expect_epochs(env, curve, [((4, 7), NAN_IMPROVES)], None, slip)
    curve = _curve(rng, _rise(rng) + "---|---", 3)
    peak = curve.scores[curve.best - 1]
    at_zero = replace(curve, scores=[score - peak for score in curve.scores])
    _expect_epochs(env, at_zero, [], ZERO_IS_FALSE, slip)


# train_decoder

BAD_OUTPUT = Mistake(
    "not one score per class", "The model should give a row of class scores for each trial."
)
DIVERGED = Mistake(
    "training diverged", "The scores are NaN or infinite. Try a lower learning rate."
)
COLLAPSED = Mistake(
    "one answer for every trial",
    "The model ignores its input. A penalty that is too strong does that, and so does a learning "
    "rate that is too high.",
)
NOT_LEARNED = Mistake(
    "training trials not learned",
    "The model is poor even on the trials it was given. Is it trained, on the arguments and not on "
    "the lesson's data? Do you return the trained model? Is the penalty far too strong?",
)
OVERFITS = Mistake(
    "overfits",
    "The model knows its training trials, but leans on neurons that carry only noise. See which "
    "penalty did best in the sweep. Does its gradient reach the weights, and has it had enough "
    "steps to act? Validation accuracy goes on rising long after training accuracy is perfect.",
)
GIVEN_VALIDATION_TRIALS = 78  # with the simulator's training trials, one session of 261


@dataclass(frozen=True)
class Decoding:
    accuracy: float
    guessing: float  # the accuracy of always naming the commonest class
    said: str
    mistake: Mistake


@lru_cache(maxsize=2)
def _fresh_trials(seed: int) -> spikes.Trials:
    return spikes.population().draw(2000, np.random.RandomState(seed))


def _exam(env: Session) -> spikes.Trials:
    if not env.hidden:
        return spikes.trials("valid")
    if not spikes.is_recorded():
        return _fresh_trials(int(env.rng().integers(2**32)))
    with np.load(io.BytesIO(env.secrets.files[f"data/{spikes.GRADING_TRIALS}"])) as file:
        return spikes.Trials(file["counts"], file["labels"])


def _decode(env: Session) -> Decoding:
    rng, train, exam = env.rng(), spikes.trials("train"), _exam(env)
    neurons, names = rng.permutation(train.counts.shape[1]), rng.permutation(train.labels.max() + 1)
    usual = spikes.typical()[:, neurons]

    def shuffled(trials: spikes.Trials, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        rows = rng.permutation(len(trials.labels))[:most]
        return trials.counts[rows].take(neurons, axis=1), names[trials.labels[rows]]

    given = [shuffled(train), shuffled(spikes.trials("valid"), GIVEN_VALIDATION_TRIALS)]
    probes.train(env, given, usual)
    counts, labels = map(np.concatenate, zip(given[0], shuffled(exam), strict=True))
    scores = probes.predict(env, counts, usual)
    if scores.ndim != 2 or len(scores) != len(labels) or scores.shape[1] < len(names):
        said = f"The model's output has shape {scores.shape}, not {len(labels), len(names)}."
        raise Failure(said, BAD_OUTPUT)
    expect(not np.isnan(scores).any(), "The model's output holds NaN.", DIVERGED)
    predicted = scores.argmax(axis=1)
    seen, unseen = (part.mean() for part in np.split(predicted == labels, [len(train.labels)]))
    guessing = np.bincount(exam.labels).max() / len(exam.labels)
    mistake = OVERFITS if seen > 0.85 else NOT_LEARNED if np.ptp(predicted) else COLLAPSED
    which = "unseen" if env.hidden else "validation"
    said = f"Accuracy was {unseen:.3f} on {len(exam.labels):,} {which} trials"
    return Decoding(unseen, guessing, f"{said}, and {seen:.3f} on the training trials", mistake)


def _expect_accuracy(env: Session, run: Decoding, label: str, needed: float) -> None:
    if not env.at_least(label, run.accuracy, needed):
        said = f"{run.said}. This check needs {needed:.3f}."
        raise Failure(said, run.mistake, discreet=said)


def decodes(env: Session) -> None:
    _expect_accuracy(env, env.once("run", lambda: _decode(env)), "threshold", env.threshold)


def decodes_halfway(env: Session) -> None:
    run = env.once("run", lambda: _decode(env))
    _expect_accuracy(env, run, "halfway", min((run.guessing + env.threshold) / 2, env.threshold))
