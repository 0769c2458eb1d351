"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of each layer's gradient statistics.

The features are strongly correlated, which plain Adam handles badly, and the layers are so small
that the rotations cost little. PyTorch has no such optimiser.
"""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM = 0.9
MEMORY = 0.99
REFRESH = 40  # steps between updates of the eigenbases


def _eigenbasis(statistics: torch.Tensor) -> torch.Tensor:
    # Units that never fire make the matrix singular; the ridge keeps the solver converging.
    matrix = statistics.double()
    ridge = (matrix.diagonal().mean() * 1e-8 + 1e-30) * torch.eye(len(matrix), device=matrix.device)
    basis: torch.Tensor = torch.linalg.eigh(matrix + ridge).eigenvectors
    return basis.float().contiguous()


def _rotate(matrix: torch.Tensor, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    return left.T @ matrix @ right


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                direction = self._direction(self.state[parameter], parameter.grad)
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(direction, alpha=group["lr"])

    def _direction(self, state: dict[str, torch.Tensor], gradient: torch.Tensor) -> torch.Tensor:
        if not state:
            state["step"] = torch.zeros((), dtype=torch.int64)
            state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        step = int(state["step"].add_(1))
        rotates = gradient.ndim == 2
        if rotates:
            self._track(state, gradient, step)
            gradient = _rotate(gradient, state["left"], state["right"])
        mean = state["mean"].lerp_(gradient, 1 - MOMENTUM)
        square = state["square"].lerp_(gradient.square(), 1 - MEMORY)
        direction = mean / square.sqrt().add_(1e-10)
        direction *= (1 - MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)
        return _rotate(direction, state["left"].T, state["right"].T) if rotates else direction

    def _track(self, state: dict[str, torch.Tensor], gradient: torch.Tensor, step: int) -> None:
        """Follow the gradient's row and column statistics, and now and then their eigenbases."""
        for name, matrix in (("rows", gradient), ("columns", gradient.T)):
            if step == 1:
                state[name] = gradient.new_zeros(len(matrix), len(matrix))
            state[name].addmm_(matrix, matrix.T, beta=MEMORY, alpha=1 - MEMORY)
        if step == 1:
            state["left"], state["right"] = (
                _eigenbasis(state[name]) for name in ("rows", "columns")
            )
        elif step % REFRESH == 0 or step < 10:
            left, right = _eigenbasis(state["rows"]), _eigenbasis(state["columns"])
            turn_left, turn_right = state["left"].T @ left, state["right"].T @ right
            state["mean"] = _rotate(state["mean"], turn_left, turn_right)
            state["square"] = _rotate(state["square"], turn_left.square(), turn_right.square())
            state["left"], state["right"] = left, right
