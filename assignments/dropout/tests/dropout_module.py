from otter.test_files import test_case

from reglab.topics.dropout import judges

OK_FORMAT = False
name = "Dropout"


@test_case(name="Applies dropout at its rate in training mode", points=2, hidden=False)
def test_train(env):
    judges.drops_at_rate(env, judges.LAYER, 0.2)
    judges.scales_survivors(env, judges.LAYER, 0.2, 7, 43)
    judges.draws_independently(env, judges.LAYER, 0.3, 60, 80)
    judges.drops_without_gradients(env, judges.LAYER, 0.5)


@test_case(name="Changes nothing in eval mode", points=2, hidden=False)
def test_eval(env):
    judges.rests_in_eval(env, judges.LAYER, 0.25)
    judges.rests_in_eval(env, judges.LAYER, 1.0)


@test_case(name="Drops again after train()", points=1, hidden=False)
def test_resumes(env):
    judges.resumes_after_eval(env, 0.4)


@test_case(name="Handles p = 0 and 1, and keeps its input and gradient", points=1, hidden=False)
def test_rules(env):
    judges.handles_extremes(env, judges.LAYER)
    judges.leaves_input_alone(env, judges.LAYER, 0.25)
    judges.keeps_gradient(env, judges.LAYER, 0.25)
