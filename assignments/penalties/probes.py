"""Calls to the student's penalties, on small models whose values the judge chooses."""

from typing import Any

import numpy as np
import torch
from torch import nn

from reglab.checks import Student, array, number, probe

Values = dict[str, np.ndarray]  # by parameter name

BUFFER_VALUES = (0.0, 0.0, 1.0, 1.0, 0.0)  # a new BatchNorm1d(2)'s statistics and counter
SHAPES: dict[str, dict[str, tuple[int, ...]]] = {
    "layer": {"0.weight": (2, 3)},
    "network": {"0.weight": (4, 5), "0.bias": (4,), "2.weight": (3, 4), "2.bias": (3,)},
    "tied": {"0.weight": (3, 3), "0.bias": (3,), "2.bias": (3,)},
    "nested": {
        "gain": (3,),
        "body.0.weight": (2, 4),
        "body.0.bias": (2,),
        "body.1.weight": (2,),
        "body.1.bias": (2,),
        "head.weight": (3, 2),
        "head.bias": (3,),
    },
}


class Nested(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(3))
        self.body = nn.Sequential(nn.Linear(4, 2), nn.BatchNorm1d(2), nn.ReLU())
        self.head = nn.Linear(2, 3)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.gain * self.head(self.body(x))


def _build(layout: str) -> nn.Module:
    if layout == "layer":
        return nn.Sequential(nn.Linear(3, 2, bias=False))
    if layout == "network":
        return nn.Sequential(nn.Linear(5, 4), nn.ReLU(), nn.Linear(4, 3))
    if layout == "tied":
        first, second = nn.Linear(3, 3), nn.Linear(3, 3)
        second.weight = first.weight
        return nn.Sequential(first, nn.ReLU(), second)
    return Nested()


def _fill(model: nn.Module, values: Values) -> nn.Module:
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.copy_(torch.tensor(values[name]))
    return model


def _read(model: nn.Module) -> Values:
    return {name: array(parameter) for name, parameter in model.named_parameters()}


def _gradients(model: nn.Module) -> Values:
    return {name: array(p.grad) for name, p in model.named_parameters() if p.grad is not None}


def _settings(model: nn.Module) -> dict[str, list[Any]]:
    return {
        "mode": [part.training for part in model.modules()],
        "`.requires_grad`": [p.requires_grad for p in model.parameters()],
        "`.grad`": [None if p.grad is None else p.grad.tolist() for p in model.parameters()],
    }


def _plain(result: object) -> np.ndarray:
    if isinstance(result, torch.Tensor):
        return array(result)
    return np.array(number(result, "a tensor"), float)


@probe()
def evaluate(student: Student, layout: str, states: list[Values], extra: list[float]) -> list[Any]:
    """Call the answer once for each state, always on the same model. For the second call, the
    model is in eval mode and has gradients."""
    model, seen = _build(layout), []
    for call, values in enumerate(states):
        model.train(call != 1)
        for parameter in model.parameters():
            parameter.grad = torch.ones_like(parameter) if call == 1 else None
        before = _settings(model)
        result = _plain(student.answer(_fill(model, values), *extra))
        changed = [name for name, now in _settings(model).items() if now != before[name]]
        seen.append({"value": result, "after": _read(model), "changed": changed})
    return seen


@probe()
def differentiate(student: Student, layout: str, values: Values, extra: list[float]) -> Any:
    model = _fill(_build(layout), values)
    result = student.answer(model, *extra)
    seen = {"value": _plain(result), "tensor": isinstance(result, torch.Tensor)}
    model.zero_grad()
    if seen["tensor"] and result.requires_grad:
        result.sum().backward()
    return seen | {"gradients": _gradients(model)}


class Watched(nn.Linear):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.modes: list[bool] = []

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        self.modes.append(self.training)
        return super().forward(x)


@probe()
def take_steps(
    student: Student, start: Values, batches: list[Any], rate: float, quartic: float
) -> list[Any]:
    """Plain SGD on a linear model. The penalty is `quartic` times the sum of fourth powers."""
    layer = Watched(*start["weight"].shape[::-1])
    model = nn.Sequential(_fill(layer, start))
    optimizer = torch.optim.SGD(model.parameters(), rate)
    optimizer.state[layer.weight]["momentum_buffer"] = torch.zeros_like(layer.weight)
    steps: list[None] = []
    optimizer.register_step_post_hook(lambda *_: steps.append(None))

    def penalty(given: nn.Module) -> torch.Tensor:
        return quartic * torch.stack([p.pow(4).sum() for p in given.parameters()]).sum()

    seen = []
    for X, y in batches:
        steps.clear()
        student.answer(model, torch.tensor(X), torch.tensor(y), optimizer, penalty)
        call = {"after": _read(layer), "steps": len(steps), "modes": list(layer.modes)}
        seen.append(call | {"state kept": bool(optimizer.state.get(layer.weight))})
    return seen


@probe()
def shrink(student: Student, weights: np.ndarray, amount: float) -> Values:
    given = torch.tensor(weights)
    if given.ndim == 3:  # the same values, laid out as a transposed tensor's are
        given = given.mT.contiguous().mT
    return {"out": array(student.answer(given, amount)), "after": array(given)}


@probe()
def count_zeros(student: Student, layout: str, values: Values) -> float:
    return number(student.answer(_fill(_build(layout), values)), "a Python float")
