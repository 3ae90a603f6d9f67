from otter.test_files import test_case

from reglab.topics.dropout.judges import network

OK_FORMAT = False
name = "make_dropout_model"


@test_case(name="Is the plain network for other sizes", points=1, hidden=True)
def test_hidden_eval(env):
    rng = env.rng()
    n_inputs, *hidden = rng.integers(8, 20, 5).tolist()
    network.is_plain_in_eval(env, n_inputs, hidden, rng.uniform(0.1, 0.8))


@test_case(name="Drops hidden layers at other rates", points=2, hidden=True)
def test_hidden_hidden(env):
    rng = env.rng()
    n_inputs, *hidden = rng.integers(30, 50, 5).tolist()
    network.drops_hidden_units(env, n_inputs, hidden, rng.uniform(0.1, 0.45))
    network.drops_hidden_units(env, n_inputs, [80], rng.uniform(0.92, 0.95))


@test_case(name="Spares the ends of other networks", points=1, hidden=True)
def test_hidden_ends(env):
    rng = env.rng()
    n_inputs, *hidden = rng.integers(8, 20, 2).tolist()
    network.spares_ends(env, n_inputs, hidden, rng.uniform(0.1, 0.8))
