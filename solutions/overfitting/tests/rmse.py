from otter.test_files import test_case

from reglab.topics.overfitting.judges import scoring

OK_FORMAT = False
name = "rmse"


@test_case(name="Gives the RMSE of other predictions", points=3, hidden=True)
def test_hidden_value(env):
    scoring.gives_rmse(env, env.rng().uniform(0.5, 3))
    scoring.gives_rmse(env, env.rng().uniform(0.02, 0.04))


@test_case(name="Weighs other rows equally", points=1, hidden=True)
def test_hidden_rows(env):
    scoring.weighs_rows_equally(env, env.rng().uniform(0.5, 3), int(env.rng().integers(300, 500)))
    scoring.hides_nothing(env, int(env.rng().integers(5, 20)))


@test_case(name="Scores other models in eval mode, without gradients", points=1, hidden=True)
def test_hidden_mode(env):
    scoring.scores_in_eval_mode(env, env.rng().uniform(0.5, 3))
    scoring.scores_without_gradients(env, env.rng().uniform(0.5, 3))
