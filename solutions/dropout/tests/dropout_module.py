from otter.test_files import test_case

from reglab.topics.dropout import judges

OK_FORMAT = False
name = "Dropout"


def rate(env, low, high):
    return env.rng().uniform(low, high)


@test_case(name="Applies dropout at other rates", points=2, hidden=True)
def test_hidden_train(env):
    judges.drops_at_rate(env, judges.LAYER, rate(env, 0.6, 0.8))
    judges.scales_survivors(env, judges.LAYER, rate(env, 0.3, 0.45), 5, 7, 9)
    judges.drops_without_gradients(env, judges.LAYER, rate(env, 0.3, 0.45))


@test_case(name="Follows the mode at other rates", points=2, hidden=True)
def test_hidden_modes(env):
    judges.rests_in_eval(env, judges.LAYER, rate(env, 0.55, 0.9))
    judges.resumes_after_eval(env, rate(env, 0.5, 0.7))
