from otter.test_files import test_case

from reglab.topics.dropout import judges

OK_FORMAT = False
name = "dropout"


@test_case(name="Drops about p of the values", points=2, hidden=False)
def test_rate(env):
    judges.drops_at_rate(env, judges.FUNCTION, 0.2)
    judges.drops_at_rate(env, judges.FUNCTION, 0.5)
    judges.drops_at_rate(env, judges.FUNCTION, 0.9)
    judges.drops_at_rate(env, judges.FUNCTION, 0.0045)
    judges.drops_lone_value(env, judges.FUNCTION, 0.95)
    judges.drops_without_gradients(env, judges.FUNCTION, 0.5)


@test_case(name="Scales the survivors by 1 / (1 - p)", points=2, hidden=False)
def test_scale(env):
    judges.scales_survivors(env, judges.FUNCTION, 0.2, 7, 43)
    judges.scales_survivors(env, judges.FUNCTION, 0.75, 301)
    judges.scales_survivors(env, judges.FUNCTION, 0.95, 3, 5, 7, 9)


@test_case(name="Draws anew for each value and each call", points=2, hidden=False)
def test_independent(env):
    judges.draws_independently(env, judges.FUNCTION, 0.3, 60, 80)
    judges.draws_independently(env, judges.FUNCTION, 0.6, 16, 18, 20)
    judges.drops_varying_number(env, judges.FUNCTION, 0.4)


@test_case(name="Changes nothing when not training", points=2, hidden=False)
def test_eval(env):
    judges.rests_in_eval(env, judges.FUNCTION, 0.25)
    judges.rests_in_eval(env, judges.FUNCTION, 1.0)


@test_case(name="Handles p = 0 and p = 1", points=1, hidden=False)
def test_extremes(env):
    judges.handles_extremes(env, judges.FUNCTION)


@test_case(name="Leaves x unchanged", points=1, hidden=False)
def test_input(env):
    judges.leaves_input_alone(env, judges.FUNCTION, 0.25, 1.0)


@test_case(name="Keeps the dtype", points=1, hidden=False)
def test_dtype(env):
    judges.keeps_dtype(env, judges.FUNCTION, 0.25, 0.0, 1.0)


@test_case(name="Lets the gradient through", points=1, hidden=False)
def test_gradient(env):
    judges.keeps_gradient(env, judges.FUNCTION, 0.25, 0.0, 1.0)
