from otter.test_files import test_case

from reglab.topics.overfitting.judges import network

OK_FORMAT = False
name = "make_model"


@test_case(name="Has the right Linear layers", points=2, hidden=False)
def test_layers(env):
    network.has_layers(env, 3, [5, 4])
    network.has_layers(env, 8, [6])
    network.has_layers(env, 4, [4, 4, 4])


@test_case(name="Has a ReLU after each hidden layer only", points=2, hidden=False)
def test_relus(env):
    network.has_relus(env, 3, [8, 12, 6])
    network.has_relus(env, 3, [1, 6])


@test_case(name="Starts with Kaiming normal weights", points=2, hidden=False)
def test_weights(env):
    network.has_kaiming_weights(env, 30, [90, 20, 700])


@test_case(name="Starts with zero biases", points=1, hidden=False)
def test_biases(env):
    network.has_zero_biases(env, 3, [5, 4])
