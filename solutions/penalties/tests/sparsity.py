from otter.test_files import test_case

from reglab.topics.penalties.judges import sparsity

OK_FORMAT = False
name = "sparsity"


@test_case(name="Right share for other models", points=2, hidden=True)
def test_other_models(env):
    sparsity.counts_zeros(env, "nested")
    sparsity.counts_zeros(env, "network")
    sparsity.counts_zeros(env, "nested")
    sparsity.counts_zeros(env, "tied")


@test_case(name="Counts exact zeros in other models", points=1, hidden=True)
def test_other_exact(env):
    sparsity.counts_zeros(env, "nested", tiny=True)
