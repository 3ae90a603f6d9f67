from otter.test_files import test_case

from reglab.topics.early_stopping.judges import restoring, stopping, tracking

OK_FORMAT = False
name = "fit_early_stopping"


@test_case(name="Trains, then validates, once an epoch", points=1, hidden=False)
def test_calls(env):
    tracking.starts_afresh(env, low=0.125)
    tracking.calls_in_turn(env, max_epochs=4)


@test_case(name="Returns the best and the last epoch", points=2, hidden=False)
def test_epochs(env):
    tracking.reports_epochs(env, tracking.BUMPY, best=3)
    tracking.reports_epochs(env, [0.5], best=1)
    stopping.reports_early_stop(env, best=3, patience=2)


@test_case(name="Stops when the patience runs out", points=2, hidden=False)
def test_patience(env):
    stopping.stops_on_time(env, best=3, patience=3)
    stopping.stops_on_time(env, best=2, patience=6)
    stopping.stops_on_time(env, best=4, patience=1)
    stopping.stops_on_time(env, best=1, patience=1)


@test_case(name="Counts epochs in a row since the best", points=1, hidden=False)
def test_in_a_row(env):
    stopping.counts_in_a_row(env, patience=4)


@test_case(name="A tie is no improvement", points=1, hidden=False)
def test_tie(env):
    stopping.ignores(env, 0.5, best=2, patience=3)


@test_case(name="NaN is no improvement", points=1, hidden=False)
def test_nan(env):
    stopping.ignores(env, float("nan"), best=3, patience=3)
    stopping.gives_up_on_nan(env, patience=2)


@test_case(name="Compares errors of any size", points=1, hidden=False)
def test_size(env):
    stopping.compares_any_size(env, [3, 2, 1, 0, 4, 5, 6, 7, 8], patience=2, best=4)


@test_case(name="Restores the best weights after stopping early", points=2, hidden=False)
def test_restores(env):
    restoring.restores_weights(env, best=3, patience=3, max_epochs=9)
    restoring.restores_weights(env, best=1, patience=2, max_epochs=6)


@test_case(name="Restores them when the epochs run out", points=1, hidden=False)
def test_runs_out(env):
    restoring.restores_weights(env, best=2, patience=10, max_epochs=5)
    restoring.restores_weights(env, best=4, patience=10, max_epochs=4)


@test_case(name="Restores buffers too, and every digit", points=1, hidden=False)
def test_buffers(env):
    restoring.restores_buffers(env, best=3)


@test_case(name="Stops a real run", points=1, hidden=False)
def test_real(env):
    restoring.stops_real_run(env, patience=3, max_epochs=30)
