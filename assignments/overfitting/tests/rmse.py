from otter.test_files import test_case

from reglab.topics.overfitting.judges import scoring

OK_FORMAT = False
name = "rmse"


@test_case(name="Gives the RMSE", points=2, hidden=False)
def test_value(env):
    scoring.gives_rmse(env, size=1)


@test_case(name="Weighs every row equally", points=1, hidden=False)
def test_rows(env):
    scoring.weighs_rows_equally(env, size=1, repeats=1251)
    scoring.hides_nothing(env, rows=4)


@test_case(name="Returns a float", points=1, hidden=False)
def test_type(env):
    scoring.gives_float(env, size=1)


@test_case(name="Scores in eval mode", points=2, hidden=False)
def test_mode(env):
    scoring.scores_in_eval_mode(env, size=1)


@test_case(name="Scores without gradients", points=1, hidden=False)
def test_gradients(env):
    scoring.scores_without_gradients(env, size=1)
