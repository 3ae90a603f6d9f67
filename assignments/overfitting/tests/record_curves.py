from otter.test_files import test_case

from reglab.topics.overfitting.judges import history

OK_FORMAT = False
name = "record_curves"


@test_case(name="Records both errors after each epoch", points=1, hidden=False)
def test_curves(env):
    history.records(env, train=[2.0, 0.9, 0.7, 0.5, 0.4], valid=[2.1, 1.0, 0.8, 0.85, 0.95])
    history.records(env, train=[2.0, 0.0, 0.7, 0.5], valid=[2.1, 1.0, float("nan"), 0.8])
