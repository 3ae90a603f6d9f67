from otter.test_files import test_case

from reglab.topics.penalties import judges

OK_FORMAT = False
name = "penalized_step"


@test_case(name="Takes one step with the given optimizer, in training mode", points=1, hidden=False)
def test_once(env):
    judges.steps_once(env)


@test_case(name="Follows the mean cross-entropy", points=1, hidden=False)
def test_cross_entropy(env):
    judges.follows_cross_entropy(env)


@test_case(name="Follows the penalty too", points=2, hidden=False)
def test_penalty(env):
    judges.follows_penalty(env)


@test_case(name="Each call uses only its own gradients", points=1, hidden=False)
def test_afresh(env):
    judges.starts_afresh(env)
