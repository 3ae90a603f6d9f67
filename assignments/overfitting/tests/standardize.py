from otter.test_files import test_case

from reglab.topics.overfitting.judges import scaling

OK_FORMAT = False
name = "standardize"

TABLE = scaling.Table(
    means=[10, 500, -2], sds=[2, 100, 0.25], valid_scores=[[1, 0.5, -1], [2, -1.5, 0], [800, 2, -7]]
)


@test_case(name="Scales the training rows", points=2, hidden=False)
def test_train(env):
    scaling.scales_training_rows(env, TABLE)
    scaling.scales_narrow_column(env, sd=0.004)


@test_case(name="Scales the validation rows by the training rows", points=2, hidden=False)
def test_valid(env):
    scaling.scales_validation_rows(env, TABLE)
    scaling.scales_validation_rows(env, scaling.Table(means=[5], sds=[2], valid_scores=[[1.5]]))


@test_case(name="A constant column stays finite", points=1, hidden=False)
def test_constant(env):
    scaling.survives_constant_column(env, TABLE, 3)


@test_case(name="Returns float32 tensors", points=1, hidden=False)
def test_type(env):
    scaling.returns_float32(env, TABLE)


@test_case(name="Leaves its inputs unchanged", points=1, hidden=False)
def test_inputs(env):
    scaling.leaves_arrays_alone(env, TABLE)
