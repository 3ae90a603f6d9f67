from otter.test_files import test_case

from reglab.topics.overfitting.judges import scaling

OK_FORMAT = False
name = "standardize"


def random_table(env):
    rng = env.rng()
    columns = rng.integers(4, 9)
    scores = rng.uniform(0.5, 2.5, (rng.integers(7, 12), columns))
    scores[0] = -scores[0]
    scores[1, 0] = rng.uniform(2000, 9000)
    sds = rng.permutation([0.25, *rng.uniform(2, 200, columns - 1)])
    return scaling.Table(rng.uniform(-100, 100, columns), sds, scores)


@test_case(name="Scales other training rows", points=2, hidden=True)
def test_hidden_train(env):
    scaling.scales_training_rows(env, random_table(env))
    scaling.scales_narrow_column(env, env.rng().uniform(0.0035, 0.0045))


@test_case(name="Scales other validation rows", points=2, hidden=True)
def test_hidden_valid(env):
    scaling.scales_validation_rows(env, random_table(env))
    scaling.scales_validation_rows(env, scaling.Table([7], [3], env.rng().uniform(1, 2, (1, 1))))


@test_case(name="Other constant columns stay finite", points=1, hidden=True)
def test_hidden_constant(env):
    for constant in (0, int(env.rng().integers(1, 50))):
        scaling.survives_constant_column(env, random_table(env), constant)
