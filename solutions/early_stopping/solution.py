import copy
import math
from collections.abc import Callable

from torch import nn


def fit_early_stopping(
    model: nn.Module, train_one_epoch: Callable, validate: Callable, patience: int, max_epochs: int
) -> tuple[int, int]:
    best_error = math.inf
    best_epoch = 0
    best_state = None
    for epoch in range(1, max_epochs + 1):
        train_one_epoch()
        error = validate()
        if error < best_error:
            best_error, best_epoch = error, epoch
            best_state = copy.deepcopy(model.state_dict())
        if epoch - best_epoch >= patience:
            break
    if best_state is not None:
        model.load_state_dict(best_state)
    return best_epoch, epoch
