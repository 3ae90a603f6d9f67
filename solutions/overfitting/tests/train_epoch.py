from otter.test_files import test_case

from reglab.topics.overfitting.judges import training

OK_FORMAT = False
name = "train_epoch"


@test_case(name="Steps once a batch on other loaders", points=2, hidden=True)
def test_hidden_steps(env):
    batch = int(env.rng().integers(5, 9))
    training.steps_once_a_batch(env, rows=4 * batch + 1, batch=batch)


@test_case(name="Steps on the right gradient of other losses", points=2, hidden=True)
def test_hidden_gradient(env):
    rng = env.rng()
    training.follows_gradient(env, int(rng.integers(11, 15)), 5, rng.uniform(2e5, 4e5))


@test_case(name="Trains in training mode on other loaders", points=1, hidden=True)
def test_hidden_mode(env):
    training.trains_in_training_mode(env, int(env.rng().integers(5, 7)), 3)
