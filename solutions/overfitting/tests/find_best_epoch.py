from otter.test_files import test_case

from reglab.topics.overfitting.judges import history

OK_FORMAT = False
name = "find_best_epoch"


@test_case(name="Finds the lowest error of other curves", points=2, hidden=True)
def test_hidden_lowest(env):
    rng = env.rng()
    for best in (1, int(rng.integers(5, 30)), 40):
        errors = rng.uniform(20, 30, 40)
        errors[best - 1] = 19.5
        history.picks(env, errors.tolist(), best)
    errors[rng.integers(30)] = 19.5 + 1e-4
    history.picks(env, (1e20 * errors).tolist(), 40)


@test_case(name="Takes the earliest of other equal errors", points=1, hidden=True)
def test_hidden_tie(env):
    rng = env.rng()
    errors, best = rng.uniform(0.6, 1, 20), int(rng.integers(2, 10))
    errors[[best - 1, best + 4]] = 0.5
    history.picks(env, errors.tolist(), best)
