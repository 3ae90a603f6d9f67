from otter.test_files import test_case

from reglab.topics.dropout.judges import behaviour, masks

OK_FORMAT = False
name = "dropout"


def rate(env, low, high):
    return env.rng().uniform(low, high)


@test_case(name="Drops at other rates", points=2, hidden=True)
def test_hidden_rate(env):
    masks.drops_at_rate(env, masks.FUNCTION, rate(env, 0.3, 0.45))
    masks.drops_at_rate(env, masks.FUNCTION, rate(env, 0.96, 0.98))
    masks.drops_at_rate(env, masks.FUNCTION, rate(env, 0.0042, 0.0049))


@test_case(name="Scales at other rates", points=2, hidden=True)
def test_hidden_scale(env):
    masks.scales_survivors(env, masks.FUNCTION, rate(env, 0.3, 0.45), 11, 31)
    masks.scales_survivors(env, masks.FUNCTION, rate(env, 0.992, 0.995), 90, 90)


@test_case(name="Draws independently in other shapes", points=1, hidden=True)
def test_hidden_independent(env):
    masks.draws_independently(env, masks.FUNCTION, rate(env, 0.3, 0.45), 8, 10, 6, 12)
    masks.draws_independently(env, masks.FUNCTION, rate(env, 0.3, 0.45), 4000)


@test_case(name="Changes nothing at other rates when not training", points=1, hidden=True)
def test_hidden_eval(env):
    behaviour.rests_in_eval(env, masks.FUNCTION, rate(env, 0.55, 0.9))


@test_case(name="Handles the extremes on other inputs", points=1, hidden=True)
def test_hidden_extremes(env):
    behaviour.handles_extremes(env, masks.FUNCTION)


@test_case(name="Keeps other inputs, their dtype and their gradient", points=1, hidden=True)
def test_hidden_keeps(env):
    behaviour.leaves_input_alone(env, masks.FUNCTION, rate(env, 0.3, 0.45))
    behaviour.keeps_dtype(env, masks.FUNCTION, rate(env, 0.3, 0.45))
    behaviour.keeps_gradient(env, masks.FUNCTION, rate(env, 0.3, 0.45))
