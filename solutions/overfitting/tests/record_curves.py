from otter.test_files import test_case

from reglab.topics.overfitting.judges import history

OK_FORMAT = False
name = "record_curves"


@test_case(name="Records other curves", points=1, hidden=True)
def test_hidden_curves(env):
    rng = env.rng()
    for epochs in (1, rng.integers(30, 60)):
        curves = rng.uniform(0.2, 2, (2, epochs + 1))
        curves[:, 10::20], curves[:, 20::20] = 0, float("nan")
        history.records(env, *curves.tolist())
