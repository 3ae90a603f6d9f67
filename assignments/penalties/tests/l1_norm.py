from otter.test_files import test_case

from reglab.topics.penalties.judges import norms, samples

OK_FORMAT = False
name = "l1_norm"


@test_case(name="Right value for one layer", points=2, hidden=False)
def test_one_layer(env):
    norms.has_value(env, samples.l1, "layer")


@test_case(name="Counts every parameter of any model", points=2, hidden=False)
def test_every_parameter(env):
    norms.has_value(env, samples.l1, "network", "nested", "tied")


@test_case(name="Measures the current weights and changes nothing", points=1, hidden=False)
def test_only_measures(env):
    norms.only_measures(env, samples.l1)


@test_case(name="Gives every parameter the right gradient", points=2, hidden=False)
def test_gradient(env):
    norms.has_gradient(env, samples.l1, "network")


@test_case(name="The gradient is finite where values are 0", points=1, hidden=False)
def test_zeros(env):
    norms.has_gradient(env, samples.l1, "network", zeros=True)
