from otter.test_files import test_case

from reglab.topics.penalties.judges import sparsity

OK_FORMAT = False
name = "sparsity"


@test_case(name="Gives the share of zeros in one layer", points=1, hidden=False)
def test_share(env):
    sparsity.counts_zeros(env, "layer")


@test_case(name="Pools weights and biases", points=1, hidden=False)
def test_network(env):
    sparsity.counts_zeros(env, "network")


@test_case(name="Counts exact zeros only", points=1, hidden=False)
def test_exact(env):
    sparsity.counts_zeros(env, "network", tiny=True)


@test_case(name="Counts every parameter of any model", points=1, hidden=False)
def test_any_model(env):
    sparsity.counts_zeros(env, "nested")
    sparsity.counts_zeros(env, "tied")
