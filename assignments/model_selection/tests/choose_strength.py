from otter.test_files import test_case

from reglab.topics.model_selection.judges import choosing

OK_FORMAT = False
name = "choose_strength"


@test_case(name="Chooses the best validation score", points=2, hidden=False)
def test_best(env):
    choosing.chooses_on_validation(env)


@test_case(name="A tie goes to the larger strength", points=1, hidden=False)
def test_tie(env):
    choosing.prefers_the_stronger(env)


@test_case(name="Tests only the winner, once, and returns that score", points=2, hidden=False)
def test_test_once(env):
    choosing.tests_the_winner(env)


@test_case(name="Fits each strength once", points=1, hidden=False)
def test_fits_once(env):
    choosing.fits_each_once(env)
