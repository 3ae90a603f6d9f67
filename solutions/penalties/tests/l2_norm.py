from otter.test_files import test_case

from reglab.topics.penalties import judges

OK_FORMAT = False
name = "l2_norm"


@test_case(name="Right value for other weights", points=1, hidden=True)
def test_other_layer(env):
    judges.has_value(env, judges.l2, "layer")


@test_case(name="Right value for other models", points=3, hidden=True)
def test_other_models(env):
    judges.has_value(env, judges.l2, "network", "nested")


@test_case(name="Right gradients for other models", points=2, hidden=True)
def test_other_gradients(env):
    judges.has_gradient(env, judges.l2, "nested")


@test_case(name="A finite gradient reaches every parameter of another model", points=2, hidden=True)
def test_other_zeros(env):
    judges.has_gradient(env, judges.l2, "network", zeros=True)
