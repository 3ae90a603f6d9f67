from otter.test_files import test_case

from reglab.topics.penalties.judges import step

OK_FORMAT = False
name = "penalized_step"


@test_case(name="Takes one step with the given optimizer, in training mode", points=1, hidden=False)
def test_once(env):
    step.steps_once(env)


@test_case(name="Follows the mean cross-entropy", points=1, hidden=False)
def test_cross_entropy(env):
    step.follows_cross_entropy(env)


@test_case(name="Follows the penalty too", points=2, hidden=False)
def test_penalty(env):
    step.follows_penalty(env)


@test_case(name="Each call uses only its own gradients", points=1, hidden=False)
def test_afresh(env):
    step.starts_afresh(env)
