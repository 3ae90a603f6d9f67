from otter.test_files import test_case

from reglab.topics.dropout.judges import behaviour, masks

OK_FORMAT = False
name = "Dropout"


@test_case(name="Applies dropout at its rate in training mode", points=2, hidden=False)
def test_train(env):
    masks.drops_at_rate(env, masks.LAYER, 0.2)
    masks.scales_survivors(env, masks.LAYER, 0.2, 7, 43)
    masks.draws_independently(env, masks.LAYER, 0.3, 60, 80)
    masks.drops_without_gradients(env, masks.LAYER, 0.5)


@test_case(name="Changes nothing in eval mode", points=2, hidden=False)
def test_eval(env):
    behaviour.rests_in_eval(env, masks.LAYER, 0.25)
    behaviour.rests_in_eval(env, masks.LAYER, 1.0)


@test_case(name="Drops again after train()", points=1, hidden=False)
def test_resumes(env):
    behaviour.resumes_after_eval(env, 0.4)


@test_case(name="Handles p = 0 and 1, and keeps its input and gradient", points=1, hidden=False)
def test_rules(env):
    behaviour.handles_extremes(env, masks.LAYER)
    behaviour.leaves_input_alone(env, masks.LAYER, 0.25)
    behaviour.keeps_gradient(env, masks.LAYER, 0.25)
