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
MAX_SIDE = 1024  # a longer side, such as an embedding's, costs too much to rotate
SIDES = {"left": "rows", "right": "columns"}  # each basis, and the statistics that it comes from


def _eigenbasis(statistics: torch.Tensor) -> torch.Tensor:
    # Units that never fire make the matrix singular; the ridge keeps the solver converging.
    matrix = statistics.double()
    ridge = torch.full_like(matrix[0], float(matrix.diagonal().mean()) * 1e-8 + 1e-30).diag()
    basis: torch.Tensor = torch.linalg.eigh(matrix + ridge).eigenvectors
    return basis.to(statistics.dtype).contiguous()


def _rotate(matrix: torch.Tensor, bases: dict[str, torch.Tensor]) -> torch.Tensor:
    matrix = bases["left"].T @ matrix if "left" in bases else matrix
    return matrix @ bases["right"] if "right" in bases else matrix


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is None:
                    continue
                direction = self._direction(self.state[parameter], parameter.grad)
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(direction, alpha=group["lr"])

    def _direction(self, state: dict[str, torch.Tensor], gradient: torch.Tensor) -> torch.Tensor:
        if not state:
            state["step"] = torch.zeros((), dtype=torch.int64, device="cpu")
            state["mean"] = torch.zeros_like(gradient)  # in the eigenbases, as the next is
            state["square"] = torch.zeros_like(gradient)
            for name, size in zip(SIDES.values(), gradient.shape, strict=False):
                if gradient.ndim == 2 and 0 < size <= MAX_SIDE:
                    state[name] = gradient.new_zeros(size, size)
        step = int(state["step"].add_(1))
        bases = self._track(state, gradient, step)
        gradient = _rotate(gradient, bases)
        mean = state["mean"].lerp_(gradient, 1 - MOMENTUM)
        square = state["square"].lerp_(gradient.square(), 1 - MEMORY)
        direction = mean / square.sqrt().add_(1e-10)
        direction *= (1 - MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)
        return _rotate(direction, {side: basis.T for side, basis in bases.items()})

    def _track(
        self, state: dict[str, torch.Tensor], gradient: torch.Tensor, step: int
    ) -> dict[str, torch.Tensor]:
        """Follow the gradient's row and column statistics. Returns their eigenbases."""
        sides = {side: state[name] for side, name in SIDES.items() if name in state}
        for side, statistics in sides.items():
            matrix = gradient if side == "left" else gradient.T
            statistics.addmm_(matrix, matrix.T, beta=MEMORY, alpha=1 - MEMORY)
        if step % REFRESH == 0 or step < 10:
            bases = {side: _eigenbasis(statistics) for side, statistics in sides.items()}
            turns = {side: state[side].T @ basis for side, basis in bases.items() if step > 1}
            state["mean"] = _rotate(state["mean"], turns)
            state["square"] = _rotate(state["square"], {s: t.square() for s, t in turns.items()})
            state.update(bases)
        return {side: state[side] for side in sides}
