from otter.test_files import test_case

from reglab.topics.penalties.judges import norms, samples

OK_FORMAT = False
name = "ridge_penalty"


@test_case(name="Right value for one layer", points=2, hidden=False)
def test_one_layer(env):
    norms.has_value(env, samples.ridge, "layer")


@test_case(name="Counts every parameter of any model", points=2, hidden=False)
def test_every_parameter(env):
    norms.has_value(env, samples.ridge, "network", "nested", "tied")


@test_case(name="Follows the strength, from 0 up", points=1, hidden=False)
def test_strength(env):
    norms.follows_strength(env)


@test_case(name="Measures the current weights and changes nothing", points=1, hidden=False)
def test_only_measures(env):
    norms.only_measures(env, samples.ridge)


@test_case(name="Gives every parameter the right gradient", points=2, hidden=False)
def test_gradient(env):
    norms.has_gradient(env, samples.ridge, "network")


@test_case(name="The gradient is finite where values are 0", points=1, hidden=False)
def test_zeros(env):
    norms.has_gradient(env, samples.ridge, "network", zeros=True)
