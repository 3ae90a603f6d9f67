from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader


def standardize(train: np.ndarray, valid: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    mean = train.mean(axis=0)
    sd = train.std(axis=0)
    sd = np.where(sd < 1e-12, 1.0, sd)
    scaled_train = torch.tensor((train - mean) / sd, dtype=torch.float32)
    scaled_valid = torch.tensor((valid - mean) / sd, dtype=torch.float32)
    return scaled_train, scaled_valid


def make_model(n_inputs: int, hidden_sizes: list[int]) -> nn.Module:
    layers: list[nn.Module] = []
    width = n_inputs
    for size in hidden_sizes:
        layers += [nn.Linear(width, size), nn.ReLU()]
        width = size
    layers.append(nn.Linear(width, 1))
    for layer in layers:
        if isinstance(layer, nn.Linear):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            nn.init.zeros_(layer.bias)
    return nn.Sequential(*layers)


def count_parameters(model: nn.Module) -> int:
    return sum(parameter.numel() for parameter in model.parameters())


def train_epoch(
    model: nn.Module, loader: DataLoader, optimizer: torch.optim.Optimizer, loss_fn: Callable
) -> None:
    model.train()
    for X_batch, y_batch in loader:
        optimizer.zero_grad()
        loss = loss_fn(model(X_batch), y_batch)
        loss.backward()
        optimizer.step()


def rmse(model: nn.Module, X: torch.Tensor, y: torch.Tensor) -> float:
    model.eval()
    with torch.no_grad():
        errors = model(X) - y
    return errors.square().mean().sqrt().item()


def record_curves(
    train_one_epoch: Callable, train_error: Callable, valid_error: Callable, epochs: int
) -> tuple[list[float], list[float]]:
    train_curve, valid_curve = [], []
    for _ in range(epochs):
        train_one_epoch()
        train_curve.append(train_error())
        valid_curve.append(valid_error())
    return train_curve, valid_curve


def find_best_epoch(errors: list[float]) -> int:
    return errors.index(min(errors)) + 1
