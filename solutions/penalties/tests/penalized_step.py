from otter.test_files import test_case

from reglab.topics.penalties.judges import step

OK_FORMAT = False
name = "penalized_step"


@test_case(name="Follows the cross-entropy on other data", points=1, hidden=True)
def test_other_data(env):
    step.follows_cross_entropy(env)


@test_case(name="Follows another penalty", points=2, hidden=True)
def test_other_penalty(env):
    step.steps_once(env)
    step.follows_penalty(env)


@test_case(name="Stays right over several calls", points=2, hidden=True)
def test_other_calls(env):
    step.starts_afresh(env)
