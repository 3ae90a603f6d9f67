import torch
from torch import nn

from reglab.housing import fast_loader
from solutions.early_stopping.solution import fit_early_stopping
from solutions.overfitting.solution import rmse, train_epoch


def dropout(x: torch.Tensor, p: float, training: bool) -> torch.Tensor:
    if not training:
        return x
    if p == 1:
        return x * 0
    keep = torch.rand(x.shape) >= p
    return x * keep / (1 - p)


class Dropout(nn.Module):
    def __init__(self, p: float) -> None:
        super().__init__()
        self.p = p

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return dropout(x, self.p, self.training)


def make_dropout_model(n_inputs: int, hidden_sizes: list[int], p: float) -> nn.Module:
    layers: list[nn.Module] = []
    width = n_inputs
    for size in hidden_sizes:
        layers += [nn.Linear(width, size), nn.ReLU(), Dropout(p)]
        width = size
    layers.append(nn.Linear(width, 1))
    for layer in layers:
        if isinstance(layer, nn.Linear):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            nn.init.zeros_(layer.bias)
    return nn.Sequential(*layers)


def train_housing(
    X_train: torch.Tensor, y_train: torch.Tensor, X_valid: torch.Tensor, y_valid: torch.Tensor
) -> nn.Module:
    model = make_dropout_model(X_train.shape[1], [64, 64], 0.1)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
    loader = fast_loader(X_train, y_train, batch_size=250)
    patience, max_epochs = 10, 200
    fit_early_stopping(
        model,
        lambda: train_epoch(model, loader, optimizer, nn.MSELoss()),
        lambda: rmse(model, X_valid, y_valid),
        patience,
        max_epochs,
    )
    return model
