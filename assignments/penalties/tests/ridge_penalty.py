from otter.test_files import test_case

from reglab.topics.penalties import judges

OK_FORMAT = False
name = "ridge_penalty"


@test_case(name="Right value for one layer", points=2, hidden=False)
def test_one_layer(env):
    judges.has_value(env, judges.ridge, "layer")


@test_case(name="Counts every parameter of any model", points=2, hidden=False)
def test_every_parameter(env):
    judges.has_value(env, judges.ridge, "network", "nested")


@test_case(name="Follows the strength, from 0 up", points=1, hidden=False)
def test_strength(env):
    judges.follows_strength(env)


@test_case(name="Measures the current weights and changes nothing", points=1, hidden=False)
def test_only_measures(env):
    judges.only_measures(env, judges.ridge)


@test_case(name="Gives every parameter the right gradient", points=2, hidden=False)
def test_gradient(env):
    judges.has_gradient(env, judges.ridge, "network")


@test_case(name="The gradient is finite where values are 0", points=1, hidden=False)
def test_zeros(env):
    judges.has_gradient(env, judges.ridge, "network", zeros=True)
