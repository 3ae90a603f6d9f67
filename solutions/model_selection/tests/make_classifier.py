from otter.test_files import test_case

from reglab.topics.model_selection.judges import classifier

OK_FORMAT = False
name = "make_classifier"


@test_case(name="Right layers for other sizes", points=2, hidden=True)
def test_other_sizes(env):
    classifier.has_layers(env, depths=(0, 1, 2, 5))
    classifier.has_relus(env)


@test_case(name="Right dropout for other rates", points=2, hidden=True)
def test_other_rates(env):
    classifier.drops_hidden_units(env)
    classifier.rests_in_eval_mode(env)
