from otter.test_files import test_case

from reglab.topics.overfitting.judges import counting

OK_FORMAT = False
name = "count_parameters"


@test_case(name="Counts weights and biases", points=2, hidden=False)
def test_plain(env):
    counting.counts(env, "plain", 4, 7)


@test_case(name="Counts any module", points=1, hidden=False)
def test_any(env):
    counting.counts_layouts(env, 4, 7)


@test_case(name="Returns an int", points=1, hidden=False)
def test_type(env):
    counting.counts_as_int(env, 4, 7)
