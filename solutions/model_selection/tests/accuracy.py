from otter.test_files import test_case

from reglab.topics.model_selection.judges import accuracy

OK_FORMAT = False
name = "accuracy"


@test_case(name="Right on other rows", points=3, hidden=True)
def test_other_rows(env):
    accuracy.scores_rows(env, rows=53, classes=4)
    accuracy.scores_any_size(env)


@test_case(name="Right for another model in training mode", points=2, hidden=True)
def test_other_mode(env):
    accuracy.scores_in_eval_mode(env)
    accuracy.scores_as_float(env)
