from otter.test_files import test_case

from reglab.topics.overfitting import judges

OK_FORMAT = False
name = "count_parameters"


@test_case(name="Counts weights and biases", points=2, hidden=False)
def test_plain(env):
    judges.counts(env, "plain", 4, 7)


@test_case(name="Counts any module", points=1, hidden=False)
def test_any(env):
    judges.counts_layouts(env, 4, 7)


@test_case(name="Returns an int", points=1, hidden=False)
def test_type(env):
    judges.counts_as_int(env, 4, 7)
