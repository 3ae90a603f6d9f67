from otter.test_files import test_case

from reglab.topics.model_selection.judges import stopping

OK_FORMAT = False
name = "stopping_epoch"


@test_case(name="Stops rightly on other curves", points=3, hidden=True)
def test_other_stops(env):
    stopping.stops_on_time(env)
    stopping.waits_afresh(env)
    stopping.ends_with_the_curve(env)


@test_case(name="Handles other ties and small gains", points=1, hidden=True)
def test_other_ties(env):
    stopping.needs_a_strict_gain(env)


@test_case(name="Handles other NaNs", points=1, hidden=True)
def test_other_nans(env):
    stopping.survives_nan(env)


@test_case(name="Handles other signs and sizes", points=1, hidden=True)
def test_other_scales(env):
    stopping.takes_any_scores(env)
