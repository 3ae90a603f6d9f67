from otter.test_files import test_case

from reglab.topics.model_selection.judges import choosing

OK_FORMAT = False
name = "choose_strength"


@test_case(name="Chooses rightly among other scores", points=2, hidden=True)
def test_other_scores(env):
    choosing.chooses_on_validation(env)
    choosing.prefers_the_stronger(env)


@test_case(name="Tests the winner of other sweeps", points=2, hidden=True)
def test_other_tests(env):
    choosing.tests_the_winner(env)
    choosing.fits_each_once(env)
