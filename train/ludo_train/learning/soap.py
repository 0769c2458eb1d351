"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of each layer's gradient statistics.

The features are strongly correlated, which plain Adam handles badly, and the layers are so small
that the rotations cost little. PyTorch has no such optimiser.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

import torch

State: TypeAlias = dict[str, torch.Tensor]  # of one parameter

MOMENTUM = 0.9  # Adam's first beta
MEMORY = 0.99  # its second, which the statistics use too
REFRESH = 40  # steps between updates of the eigenbases
EARLY_STEPS = 10  # before this, every step updates them
MAX_SIDE = 1024  # a longer side, such as an embedding's, costs too much to rotate
SIDES = {"left": "rows", "right": "columns"}  # each basis, and the statistics that it comes from


def _eigenbasis(statistics: torch.Tensor) -> torch.Tensor:
    # Units that never fire make the matrix singular; the ridge keeps the solver converging.
    matrix = statistics.double()
    height = float(matrix.diagonal().mean()) * 1e-8 + 1e-30
    ridge = torch.full_like(matrix[0], height).diag()
    basis: torch.Tensor = torch.linalg.eigh(matrix + ridge).eigenvectors
    return basis.to(statistics.dtype).contiguous()


def _rotate(matrix: torch.Tensor, bases: dict[str, torch.Tensor]) -> torch.Tensor:
    """Into the bases of those sides that have one."""
    if "left" in bases:
        matrix = bases["left"].T @ matrix
    if "right" in bases:
        matrix = matrix @ bases["right"]
    return matrix


def _first_state(gradient: torch.Tensor) -> State:
    """Stored runs have a parameter's state under these names, and those of SIDES."""
    state = {
        "step": torch.zeros((), dtype=torch.int64, device="cpu"),
        "mean": torch.zeros_like(gradient),  # Adam's two moments, in the eigenbases
        "square": torch.zeros_like(gradient),
    }
    if gradient.ndim == 2:
        for name, size in zip(SIDES.values(), gradient.shape, strict=True):
            if 0 < size <= MAX_SIDE:
                state[name] = gradient.new_zeros(size, size)
    return state


def _follow_bases(state: State, gradient: torch.Tensor, step: int) -> dict[str, torch.Tensor]:
    """Update the gradient's row and column statistics. Returns their eigenbases, by side."""
    sides = {side: state[name] for side, name in SIDES.items() if name in state}
    for side, statistics in sides.items():
        matrix = gradient if side == "left" else gradient.T
        statistics.addmm_(matrix, matrix.T, beta=MEMORY, alpha=1 - MEMORY)
    if step % REFRESH == 0 or step < EARLY_STEPS:
        bases = {side: _eigenbasis(statistics) for side, statistics in sides.items()}
        if step > 1:  # carry the moments over from the old bases
            turns = {side: state[side].T @ basis for side, basis in bases.items()}
            squared_turns = {side: turn.square() for side, turn in turns.items()}
            state["mean"] = _rotate(state["mean"], turns)
            state["square"] = _rotate(state["square"], squared_turns)
        state.update(bases)
    return {side: state[side] for side in sides}


def _direction(state: State, gradient: torch.Tensor) -> torch.Tensor:
    """Adam's step, taken in the eigenbases and rotated back."""
    if not state:
        state.update(_first_state(gradient))
    step = int(state["step"].add_(1))
    bases = _follow_bases(state, gradient, step)
    rotated = _rotate(gradient, bases)
    mean = state["mean"].lerp_(rotated, 1 - MOMENTUM)
    square = state["square"].lerp_(rotated.square(), 1 - MEMORY)
    direction = mean / square.sqrt().add_(1e-10)
    direction *= (1 - MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)  # both moments began at zero
    return _rotate(direction, {side: basis.T for side, basis in bases.items()})


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is None:
                    continue
                direction = _direction(self.state[parameter], parameter.grad)
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(direction, alpha=group["lr"])
