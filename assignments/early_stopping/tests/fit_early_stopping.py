from otter.test_files import test_case

from reglab.topics.early_stopping import judges

OK_FORMAT = False
name = "fit_early_stopping"


@test_case(name="Trains, then validates, once an epoch", points=1, hidden=False)
def test_calls(env):
    judges.starts_afresh(env, low=0.125)
    judges.calls_in_turn(env, max_epochs=4)


@test_case(name="Returns the best and the last epoch", points=2, hidden=False)
def test_epochs(env):
    judges.reports_epochs(env, judges.BUMPY, best=3)
    judges.reports_epochs(env, [0.5], best=1)
    judges.reports_early_stop(env, best=3, patience=2)


@test_case(name="Stops when the patience runs out", points=2, hidden=False)
def test_patience(env):
    judges.stops_on_time(env, best=3, patience=3)
    judges.stops_on_time(env, best=2, patience=6)
    judges.stops_on_time(env, best=4, patience=1)
    judges.stops_on_time(env, best=1, patience=1)


@test_case(name="Counts epochs in a row since the best", points=1, hidden=False)
def test_in_a_row(env):
    judges.counts_in_a_row(env, patience=4)


@test_case(name="A tie is no improvement", points=1, hidden=False)
def test_tie(env):
    judges.ignores(env, 0.5, best=2, patience=3)


@test_case(name="NaN is no improvement", points=1, hidden=False)
def test_nan(env):
    judges.ignores(env, float("nan"), best=3, patience=3)
    judges.gives_up_on_nan(env, patience=2)


@test_case(name="Compares errors of any size", points=1, hidden=False)
def test_size(env):
    judges.compares_any_size(env, [3, 2, 1, 0, 4, 5, 6, 7, 8], patience=2, best=4)


@test_case(name="Restores the best weights after stopping early", points=2, hidden=False)
def test_restores(env):
    judges.restores_weights(env, best=3, patience=3, max_epochs=9)
    judges.restores_weights(env, best=1, patience=2, max_epochs=6)


@test_case(name="Restores them when the epochs run out", points=1, hidden=False)
def test_runs_out(env):
    judges.restores_weights(env, best=2, patience=10, max_epochs=5)
    judges.restores_weights(env, best=4, patience=10, max_epochs=4)


@test_case(name="Restores buffers too, and every digit", points=1, hidden=False)
def test_buffers(env):
    judges.restores_buffers(env, best=3)


@test_case(name="Stops a real run", points=1, hidden=False)
def test_real(env):
    judges.stops_real_run(env, patience=3, max_epochs=30)
