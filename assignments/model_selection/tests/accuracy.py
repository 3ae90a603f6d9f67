from otter.test_files import test_case

from reglab.topics.model_selection.judges import accuracy

OK_FORMAT = False
name = "accuracy"


@test_case(name="Gives the fraction of rows that are right", points=2, hidden=False)
def test_fraction(env):
    accuracy.scores_rows(env, rows=19, classes=3)


@test_case(name="Takes any number of rows and classes", points=1, hidden=False)
def test_any_size(env):
    accuracy.scores_any_size(env)


@test_case(name="Runs the model in eval mode", points=1, hidden=False)
def test_eval_mode(env):
    accuracy.scores_in_eval_mode(env)


@test_case(name="Returns a Python float", points=1, hidden=False)
def test_float(env):
    accuracy.scores_as_float(env)
