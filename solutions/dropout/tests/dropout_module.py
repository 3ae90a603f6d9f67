from otter.test_files import test_case

from reglab.topics.dropout.judges import behaviour, masks

OK_FORMAT = False
name = "Dropout"


def rate(env, low, high):
    return env.rng().uniform(low, high)


@test_case(name="Applies dropout at other rates", points=2, hidden=True)
def test_hidden_train(env):
    masks.drops_at_rate(env, masks.LAYER, rate(env, 0.6, 0.8))
    masks.scales_survivors(env, masks.LAYER, rate(env, 0.3, 0.45), 5, 7, 9)
    masks.drops_without_gradients(env, masks.LAYER, rate(env, 0.3, 0.45))


@test_case(name="Follows the mode at other rates", points=2, hidden=True)
def test_hidden_modes(env):
    behaviour.rests_in_eval(env, masks.LAYER, rate(env, 0.55, 0.9))
    behaviour.resumes_after_eval(env, rate(env, 0.5, 0.7))
