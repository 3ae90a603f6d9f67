from otter.test_files import test_case

from reglab.topics.model_selection import judges

OK_FORMAT = False
name = "choose_strength"


@test_case(name="Chooses rightly among other scores", points=2, hidden=True)
def test_other_scores(env):
    judges.chooses_on_validation(env)
    judges.prefers_the_stronger(env)


@test_case(name="Tests the winner of other sweeps", points=2, hidden=True)
def test_other_tests(env):
    judges.tests_the_winner(env)
    judges.fits_each_once(env)
