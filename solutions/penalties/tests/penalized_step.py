from otter.test_files import test_case

from reglab.topics.penalties import judges

OK_FORMAT = False
name = "penalized_step"


@test_case(name="Follows the cross-entropy on other data", points=1, hidden=True)
def test_other_data(env):
    judges.follows_cross_entropy(env)


@test_case(name="Follows another penalty", points=2, hidden=True)
def test_other_penalty(env):
    judges.steps_once(env)
    judges.follows_penalty(env)


@test_case(name="Stays right over several calls", points=2, hidden=True)
def test_other_calls(env):
    judges.starts_afresh(env)
