from otter.test_files import test_case

from reglab.topics.dropout.judges import capstone

OK_FORMAT = False
name = "train_housing"


@test_case(name="Meets the RMSE threshold", points=4, hidden=True)
def test_hidden_threshold(env):
    capstone.meets_threshold(env)


@test_case(name="Comes within 0.1 of the threshold", points=3, hidden=True)
def test_hidden_close(env):
    capstone.comes_close(env)


@test_case(name="The model has working dropout", points=1.5, hidden=True)
def test_hidden_dropout(env):
    capstone.has_dropout(env)


@test_case(name="The validation rows choose the weights", points=1.5, hidden=True)
def test_hidden_validation(env):
    capstone.follows_validation(env)
