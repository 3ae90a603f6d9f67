import math

import numpy as np
from otter.test_files import test_case

from reglab.checks import expect
from reglab.topics.early_stopping.judges import restoring, stopping, tracking

OK_FORMAT = False
name = "fit_early_stopping"


def replayed(errors, patience):
    for last in range(1, len(errors) + 1):
        best = int(np.nanargmin(errors[:last])) + 1
        if last - best == patience:
            break
    return best, last


@test_case(name="Returns the epochs of other curves", points=2, hidden=True)
def test_hidden_epochs(env):
    rng = env.rng()
    errors, best = rng.uniform(0.6, 0.9, rng.integers(15, 25)), int(rng.integers(4, 12))
    errors[best - 1] = 0.5
    tracking.reports_epochs(env, errors.tolist(), best)
    tracking.calls_in_turn(env, int(rng.integers(5, 9)))


@test_case(name="Follows other patiences", points=2, hidden=True)
def test_hidden_patience(env):
    rng = env.rng()
    stopping.stops_on_time(env, int(rng.integers(5, 9)), int(rng.integers(21, 30)))
    stopping.counts_in_a_row(env, int(rng.integers(4, 7)))


@test_case(name="Handles other ties and NaNs", points=1, hidden=True)
def test_hidden_ties(env):
    rng = env.rng()
    for value in (0.5, math.nan):
        stopping.ignores(env, value, *rng.integers(4, 7, 2).tolist())


@test_case(name="Restores the best weights of other runs", points=2, hidden=True)
def test_hidden_restores(env):
    best, patience = env.rng().integers(4, 9, 2).tolist()
    for max_epochs in (best + 1, best + patience, best + patience + 3):
        restoring.restores_weights(env, best, patience, max_epochs)


@test_case(name="Follows every rule at once on random curves", points=2, hidden=True)
def test_hidden_mixed(env):
    rng = env.rng()
    for patience in (1, 2, 2, 3, 3, 4, 5):
        errors = (rng.integers(0, 5, 14) - np.arange(14) // 2 + 8) / 8
        errors[1:][rng.random(13) < 0.15] = math.nan
        if patience == 3:
            errors = 1 + errors * 2**-46
            errors[1] = math.inf
        restoring.follows_all_rules(env, errors.tolist(), patience, *replayed(errors, patience))


@test_case(name="Stops other real runs", points=1, hidden=True)
def test_hidden_real(env):
    patience = int(env.rng().integers(2, 6))
    curve = restoring.stops_real_run(env, patience, max_epochs=25)
    expect(
        replayed(curve, patience)[1] == len(curve), "The run went on too long.", stopping.PATIENCE
    )
