from otter.test_files import test_case

from reglab.topics.overfitting.judges import training

OK_FORMAT = False
name = "train_epoch"


@test_case(name="Takes one step for each batch", points=2, hidden=False)
def test_steps(env):
    training.steps_once_a_batch(env, rows=10, batch=4)


@test_case(name="Steps on each batch's own gradient", points=2, hidden=False)
def test_gradient(env):
    training.follows_gradient(env, rows=10, batch=4)


@test_case(name="Uses the loss function it is given", points=1, hidden=False)
def test_loss(env):
    training.follows_gradient(env, rows=4, batch=4, factor=3)
    training.follows_gradient(env, rows=4, batch=4, factor=1e5)


@test_case(name="Trains in training mode", points=2, hidden=False)
def test_mode(env):
    training.trains_in_training_mode(env, rows=4, batch=2)
