import math
from collections.abc import Callable

import torch
from torch import nn

from solutions.penalties.solution import l1_norm, penalized_step


def accuracy(model: nn.Module, X: torch.Tensor, y: torch.Tensor) -> float:
    model.eval()
    with torch.no_grad():
        predicted = model(X).argmax(dim=1)
    return int((predicted == y).sum()) / len(y)


def make_classifier(n_inputs: int, n_classes: int, width: int, depth: int, p: float) -> nn.Module:
    layers: list[nn.Module] = []
    size = n_inputs
    for _ in range(depth):
        layers += [nn.Linear(size, width), nn.ReLU(), nn.Dropout(p)]
        size = width
    return nn.Sequential(*layers, nn.Linear(size, n_classes))


def choose_strength(
    strengths: list[float],
    fit: Callable[[float], nn.Module],
    validate: Callable[[nn.Module], float],
    test: Callable[[nn.Module], float],
) -> tuple[float, float]:
    models = {strength: fit(strength) for strength in strengths}
    best = max(models, key=lambda strength: (validate(models[strength]), strength))
    return best, test(models[best])


def stopping_epoch(scores: list[float], patience: int) -> tuple[int, int]:
    best_score, best_epoch = -math.inf, 0
    for epoch, score in enumerate(scores, start=1):
        if score > best_score:
            best_score, best_epoch = score, epoch
        elif epoch - best_epoch >= patience:
            return best_epoch, epoch
    return best_epoch, len(scores)


def train_decoder(
    X_train: torch.Tensor, y_train: torch.Tensor, X_valid: torch.Tensor, y_valid: torch.Tensor
) -> nn.Module:
    n_classes = len(y_train.unique())
    model = nn.Sequential(nn.Linear(X_train.shape[1], 32), nn.ReLU(), nn.Linear(32, n_classes))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(80):
        penalized_step(model, X_train, y_train, optimizer, lambda m: 0.003 * l1_norm(m))
    return model
