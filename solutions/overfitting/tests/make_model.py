from otter.test_files import test_case

from reglab.topics.overfitting.judges import network

OK_FORMAT = False
name = "make_model"


@test_case(name="Has the right layers for other sizes", points=2, hidden=True)
def test_hidden_layers(env):
    for depth in (1, 5):
        n_inputs, *hidden = env.rng().integers(2, 20, depth + 1).tolist()
        network.has_layers(env, n_inputs, hidden)


@test_case(name="Has the right ReLUs for other sizes", points=1, hidden=True)
def test_hidden_relus(env):
    n_inputs, *hidden = env.rng().integers(8, 20, 5).tolist()
    network.has_relus(env, n_inputs, [1, *hidden])


@test_case(name="Starts right for other sizes", points=2, hidden=True)
def test_hidden_start(env):
    n_inputs, width = env.rng().integers([10, 700], [20, 900]).tolist()
    network.has_kaiming_weights(env, n_inputs, [width])
    network.has_zero_biases(env, n_inputs, [n_inputs] * 4)
