from otter.test_files import test_case

from reglab.topics.overfitting.judges import counting

OK_FORMAT = False
name = "count_parameters"


@test_case(name="Counts other networks", points=2, hidden=True)
def test_hidden_plain(env):
    counting.counts(env, "plain", *env.rng().integers(6, 60, 2).tolist())


@test_case(name="Counts other modules", points=1, hidden=True)
def test_hidden_any(env):
    counting.counts_layouts(env, *env.rng().integers(6, 60, 2).tolist())
