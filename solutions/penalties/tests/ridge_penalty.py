from otter.test_files import test_case

from reglab.topics.penalties.judges import norms, samples

OK_FORMAT = False
name = "ridge_penalty"


@test_case(name="Measures other weights and changes nothing", points=1, hidden=True)
def test_other_layer(env):
    norms.has_value(env, samples.ridge, "layer")
    norms.only_measures(env, samples.ridge)


@test_case(name="Right value for other models", points=3, hidden=True)
def test_other_models(env):
    norms.has_value(env, samples.ridge, "network", "nested", "tied")


@test_case(name="Right gradients for other models", points=2, hidden=True)
def test_other_gradients(env):
    norms.has_gradient(env, samples.ridge, "nested")


@test_case(name="A finite gradient reaches every parameter of another model", points=2, hidden=True)
def test_other_zeros(env):
    norms.has_gradient(env, samples.ridge, "network", zeros=True)
