from otter.test_files import test_case

from reglab.topics.model_selection.judges import classifier

OK_FORMAT = False
name = "make_classifier"


@test_case(name="Has the layers that the arguments ask for", points=2, hidden=False)
def test_layers(env):
    classifier.has_layers(env, depths=(2, 1, 3, 0))


@test_case(name="Has ReLU between the layers, and returns raw scores", points=1, hidden=False)
def test_relu(env):
    classifier.has_relus(env)


@test_case(name="Drops hidden units at rate p while training", points=2, hidden=False)
def test_dropout(env):
    classifier.drops_hidden_units(env)


@test_case(name="Drops nothing in eval mode", points=1, hidden=False)
def test_eval_mode(env):
    classifier.rests_in_eval_mode(env)
