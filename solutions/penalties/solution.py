from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import nn


def l1_norm(model: nn.Module) -> torch.Tensor:
    sizes = [p.abs().sum() for p in model.parameters()]
    return torch.stack(sizes).sum()


def l2_norm(model: nn.Module) -> torch.Tensor:
    squares = [p.square().sum() for p in model.parameters()]
    return torch.stack(squares).sum().sqrt()


def ridge_penalty(model: nn.Module, strength: float) -> torch.Tensor:
    squares = [p.square().sum() for p in model.parameters()]
    return strength / 2 * torch.stack(squares).sum()


def penalized_step(
    model: nn.Module,
    X: torch.Tensor,
    y: torch.Tensor,
    optimizer: torch.optim.Optimizer,
    penalty: Callable[[nn.Module], torch.Tensor],
) -> None:
    optimizer.zero_grad()
    loss = F.cross_entropy(model(X), y) + penalty(model)
    loss.backward()
    optimizer.step()


def soft_threshold(weights: torch.Tensor, amount: float) -> torch.Tensor:
    return weights.sign() * (weights.abs() - amount).clamp(min=0)


def sparsity(model: nn.Module) -> float:
    values = torch.cat([p.flatten() for p in model.parameters()])
    return int((values == 0).sum()) / len(values)
