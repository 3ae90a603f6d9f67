from otter.test_files import test_case

from reglab.topics.model_selection import judges

OK_FORMAT = False
name = "stopping_epoch"


@test_case(name="Stops rightly on other curves", points=3, hidden=True)
def test_other_stops(env):
    judges.stops_on_time(env)
    judges.waits_afresh(env)
    judges.ends_with_the_curve(env)


@test_case(name="Handles other ties and small gains", points=1, hidden=True)
def test_other_ties(env):
    judges.needs_a_strict_gain(env)


@test_case(name="Handles other NaNs", points=1, hidden=True)
def test_other_nans(env):
    judges.survives_nan(env)


@test_case(name="Handles other signs and sizes", points=1, hidden=True)
def test_other_scales(env):
    judges.takes_any_scores(env)
