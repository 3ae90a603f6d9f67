from otter.test_files import test_case

from reglab.topics.model_selection import judges

OK_FORMAT = False
name = "make_classifier"


@test_case(name="Right layers for other sizes", points=2, hidden=True)
def test_other_sizes(env):
    judges.has_layers(env, depths=(0, 1, 2, 5))
    judges.has_relus(env)


@test_case(name="Right dropout for other rates", points=2, hidden=True)
def test_other_rates(env):
    judges.drops_hidden_units(env)
    judges.rests_in_eval_mode(env)
