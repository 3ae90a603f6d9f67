from otter.test_files import test_case

from reglab.topics.penalties.judges import shrinking

OK_FORMAT = False
name = "soft_threshold"


@test_case(name="Moves large values towards zero", points=1, hidden=False)
def test_large(env):
    shrinking.shrinks_large_values(env)


@test_case(name="Makes small values exactly zero", points=1, hidden=False)
def test_small(env):
    shrinking.zeroes_small_values(env)


@test_case(name="Takes any shape and amount, and leaves its input alone", points=1, hidden=False)
def test_any_tensor(env):
    shrinking.shrinks_any_tensor(env)
