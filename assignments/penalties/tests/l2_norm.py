from otter.test_files import test_case

from reglab.topics.penalties import judges

OK_FORMAT = False
name = "l2_norm"


@test_case(name="Right value for one layer", points=2, hidden=False)
def test_one_layer(env):
    judges.has_value(env, judges.l2, "layer")


@test_case(name="Counts every parameter of any model", points=2, hidden=False)
def test_every_parameter(env):
    judges.has_value(env, judges.l2, "network", "nested")


@test_case(name="Measures the current weights and changes nothing", points=1, hidden=False)
def test_only_measures(env):
    judges.only_measures(env, judges.l2)


@test_case(name="Gives every parameter the right gradient", points=2, hidden=False)
def test_gradient(env):
    judges.has_gradient(env, judges.l2, "network")


@test_case(name="The gradient is finite where values are 0", points=1, hidden=False)
def test_zeros(env):
    judges.has_gradient(env, judges.l2, "network", zeros=True)
