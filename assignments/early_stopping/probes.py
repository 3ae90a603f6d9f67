"""Calls to the student's answer. They report what happened, and decide nothing."""

from typing import Any

import numpy as np
import torch
from torch import nn

from reglab.checks import Student, number, probe
from reglab.topics.overfitting.probes import pair


class Odometer(nn.Module):
    """A model whose every parameter and buffer holds the number of epochs it has trained for.

    `weight` also holds a fraction that is too small for float32.
    """

    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.full((1, 2), 2**-30, dtype=torch.float64))
        self.bias = nn.Parameter(torch.zeros(1))
        self.running_mean, self.batches = nn.Buffer(torch.zeros(1)), nn.Buffer(torch.tensor(0))
        self.loads = 0

    def advance(self) -> None:
        for values in (self.weight, self.bias, self.running_mean, self.batches):
            values.detach().add_(1)

    def load_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        self.loads += 1
        return super().load_state_dict(*args, **kwargs)


def distinct(tensors: Any) -> list[float]:
    return sorted({round(value, 6) for each in tensors for value in each.flatten().tolist()})


def epochs(result: Any) -> list[int | float | None]:
    return [None if each is None else number(each, "two ints") for each in pair(result, "two ints")]


def require_progress(calls: int, max_epochs: int) -> None:
    if calls > 5 * max_epochs + 20:
        raise RuntimeError("the loop ran far past max_epochs")


@probe()
def scripted(student: Student, errors: list[float], patience: int) -> dict[str, Any]:
    """After k epochs, `validate()` returns `errors[k - 1]`."""
    model, max_epochs = Odometer(), len(errors)
    calls: list[str] = []
    resumed_from: list[float] = []

    def train_one_epoch() -> None:
        require_progress(len(calls), max_epochs)
        calls.append("train")
        resumed_from.append(model.bias.item())
        model.advance()

    def validate() -> float:
        require_progress(len(calls), max_epochs)
        calls.append("validate")
        return errors[min(len(resumed_from), len(errors)) - 1] if resumed_from else float("inf")

    result = student.answer(model, train_one_epoch, validate, patience, max_epochs)
    return {
        "epochs": epochs(result),
        "calls": calls,
        "trained": len(resumed_from),
        "resumed_from": resumed_from,
        "weights": distinct(model.parameters()),
        "buffers": distinct(model.buffers()),
        "fraction": model.weight[0, 0].item() % 1,
        "loads": model.loads,
    }


@probe()
def real(
    student: Student, X: np.ndarray, y: np.ndarray, patience: int, max_epochs: int
) -> dict[str, Any]:
    """Gradient descent on the first half of the rows, validated on the second."""
    (X_train, X_valid), (y_train, y_valid) = torch.tensor(X).chunk(2), torch.tensor(y).chunk(2)
    model = nn.Linear(X.shape[1], 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.8)
    curve: list[float] = []

    def validate() -> float:
        return torch.dist(model(X_valid), y_valid).item()

    def train_one_epoch() -> None:
        require_progress(len(curve), max_epochs)
        optimizer.zero_grad()
        torch.dist(model(X_train), y_train).backward()
        optimizer.step()
        curve.append(validate())

    result = student.answer(model, train_one_epoch, validate, patience, max_epochs)
    return {"epochs": epochs(result), "curve": curve, "error": validate()}
