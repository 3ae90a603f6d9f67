from otter.test_files import test_case

from reglab.topics.penalties.judges import shrinking

OK_FORMAT = False
name = "soft_threshold"


@test_case(name="Moves other large values", points=1, hidden=True)
def test_other_large(env):
    shrinking.shrinks_large_values(env)
    shrinking.shrinks_any_tensor(env)


@test_case(name="Zeroes other small values", points=1, hidden=True)
def test_other_small(env):
    shrinking.zeroes_small_values(env)
