from otter.test_files import test_case

from reglab.topics.dropout.judges import capstone

OK_FORMAT = False
name = "train_housing"


@test_case(name="Practice: meets the RMSE threshold", points=0, hidden=False)
def test_threshold(env):
    capstone.meets_threshold(env)


@test_case(name="Practice: the model has working dropout", points=0, hidden=False)
def test_dropout(env):
    capstone.has_dropout(env)


@test_case(name="Practice: the validation rows choose the weights", points=0, hidden=False)
def test_validation(env):
    capstone.follows_validation(env)
