from otter.test_files import test_case

from reglab.topics.model_selection.judges import stopping

OK_FORMAT = False
name = "stopping_epoch"


@test_case(name="Stops when patience runs out", points=2, hidden=False)
def test_stops(env):
    stopping.stops_on_time(env)


@test_case(name="An improvement restores all the patience", points=1, hidden=False)
def test_resets(env):
    stopping.waits_afresh(env)


@test_case(name="Ends with the curve if patience lasts", points=1, hidden=False)
def test_runs_out(env):
    stopping.ends_with_the_curve(env)


@test_case(name="Only a strictly higher score is an improvement", points=1, hidden=False)
def test_ties(env):
    stopping.needs_a_strict_gain(env)


@test_case(name="NaN is not an improvement", points=1, hidden=False)
def test_nan(env):
    stopping.survives_nan(env)


@test_case(name="Takes scores of any sign and size", points=1, hidden=False)
def test_any_scale(env):
    stopping.takes_any_scores(env)
