from otter.test_files import test_case

from reglab.topics.dropout.judges import network

OK_FORMAT = False
name = "make_dropout_model"


@test_case(name="Is the plain network in eval mode", points=2, hidden=False)
def test_eval(env):
    network.is_plain_in_eval(env, 3, [8, 12, 6], 0.3)
    network.is_plain_in_eval(env, 8, [10], 0.0)


@test_case(name="Drops each hidden layer at the rate p", points=2, hidden=False)
def test_hidden(env):
    network.drops_hidden_units(env, 8, [40, 30, 50], 0.3)
    network.drops_hidden_units(env, 8, [60], 0.95)
    network.drops_hidden_units(env, 8, [20, 20], 0.0)


@test_case(name="Drops neither inputs nor output", points=1, hidden=False)
def test_ends(env):
    network.spares_ends(env, 3, [8, 6], 0.3)
