from otter.test_files import test_case

from reglab.topics.dropout.judges import behaviour, masks

OK_FORMAT = False
name = "dropout"


@test_case(name="Drops about p of the values", points=2, hidden=False)
def test_rate(env):
    masks.drops_at_rate(env, masks.FUNCTION, 0.2)
    masks.drops_at_rate(env, masks.FUNCTION, 0.5)
    masks.drops_at_rate(env, masks.FUNCTION, 0.9)
    masks.drops_at_rate(env, masks.FUNCTION, 0.0045)
    masks.drops_lone_value(env, masks.FUNCTION, 0.95)
    masks.drops_without_gradients(env, masks.FUNCTION, 0.5)


@test_case(name="Scales the survivors by 1 / (1 - p)", points=2, hidden=False)
def test_scale(env):
    masks.scales_survivors(env, masks.FUNCTION, 0.2, 7, 43)
    masks.scales_survivors(env, masks.FUNCTION, 0.75, 301)
    masks.scales_survivors(env, masks.FUNCTION, 0.95, 3, 5, 7, 9)


@test_case(name="Draws anew for each value and each call", points=2, hidden=False)
def test_independent(env):
    masks.draws_independently(env, masks.FUNCTION, 0.3, 60, 80)
    masks.draws_independently(env, masks.FUNCTION, 0.6, 16, 18, 20)
    masks.drops_varying_number(env, masks.FUNCTION, 0.4)


@test_case(name="Changes nothing when not training", points=2, hidden=False)
def test_eval(env):
    behaviour.rests_in_eval(env, masks.FUNCTION, 0.25)
    behaviour.rests_in_eval(env, masks.FUNCTION, 1.0)


@test_case(name="Handles p = 0 and p = 1", points=1, hidden=False)
def test_extremes(env):
    behaviour.handles_extremes(env, masks.FUNCTION)


@test_case(name="Leaves x unchanged", points=1, hidden=False)
def test_input(env):
    behaviour.leaves_input_alone(env, masks.FUNCTION, 0.25, 1.0)


@test_case(name="Keeps the dtype", points=1, hidden=False)
def test_dtype(env):
    behaviour.keeps_dtype(env, masks.FUNCTION, 0.25, 0.0, 1.0)


@test_case(name="Lets the gradient through", points=1, hidden=False)
def test_gradient(env):
    behaviour.keeps_gradient(env, masks.FUNCTION, 0.25, 0.0, 1.0)
