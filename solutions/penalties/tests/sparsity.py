from otter.test_files import test_case

from reglab.topics.penalties import judges

OK_FORMAT = False
name = "sparsity"


@test_case(name="Right share for other models", points=2, hidden=True)
def test_other_models(env):
    judges.counts_zeros(env, "nested")
    judges.counts_zeros(env, "network")
    judges.counts_zeros(env, "nested")


@test_case(name="Counts exact zeros in other models", points=1, hidden=True)
def test_other_exact(env):
    judges.counts_zeros(env, "nested", tiny=True)
