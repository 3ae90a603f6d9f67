from otter.test_files import test_case

from reglab.topics.overfitting.judges import history

OK_FORMAT = False
name = "find_best_epoch"


@test_case(name="Finds the lowest error", points=2, hidden=False)
def test_lowest(env):
    history.picks(env, [0.9, 0.7, 0.8, 0.75, 0.6, 0.65, 0.7], best=5)
    history.picks(env, [3.5, 2.5, 1.5], best=3)
    history.picks(env, [0.5], best=1)
    history.picks(env, [0.500001, 0.9, 0.5], best=3)
    history.picks(env, [2e30, 3e30, 1e30], best=3)


@test_case(name="Takes the earliest of equal errors", points=1, hidden=False)
def test_tie(env):
    history.picks(env, [0.8, 0.6, 0.9, 0.6, 0.7], best=2)
