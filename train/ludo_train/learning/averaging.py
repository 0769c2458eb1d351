"""A running average of the weights, which is what a fine-tuned run saves as its player.

The optimiser's steps have one size, whether a gradient is signal or noise. So the weights jitter
around good ones, and a strong player loses a point or two to that until the learning rate has
fallen. In an average the jitter cancels, and what was learned stays.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import nn

from ludo_agents.value.module_state import copied
from ludo_env.support.jit import Array


class AveragedWeights:
    def __init__(self, parameters: Iterable[nn.Parameter], horizon: int) -> None:
        """It reaches back about `horizon` updates. With 0, nothing is averaged.

        It begins at the first weights, on purpose: a very short run stays close to its start.
        """
        self._horizon = horizon
        self._averages: dict[nn.Parameter, torch.Tensor] = {}
        if horizon:
            for parameter in parameters:
                precise = torch.promote_types(parameter.dtype, torch.float32)
                self._averages[parameter] = parameter.detach().to(precise, copy=True)

    @torch.no_grad()
    def update(self, parameters: Iterable[nn.Parameter]) -> None:
        """After a step of these parameters."""
        if not self._horizon:
            return
        for parameter in parameters:
            average = self._averages[parameter]
            average.lerp_(parameter.to(average.dtype), 1 / self._horizon)

    @contextmanager
    def in_the_model(self) -> Iterator[None]:
        """For a while, the model has the averages for its weights."""
        latest = {parameter: parameter.detach().clone() for parameter in self._averages}
        _assign(self._averages)
        try:
            yield
        finally:
            _assign(latest)

    def tensors(self) -> dict[str, Array]:
        """By the number of a parameter."""
        return {str(number): copied(item) for number, item in enumerate(self._averages.values())}

    def restore(self, tensors: dict[str, Array]) -> None:
        """Without tensors, the average begins at the model's weights."""
        for number, (parameter, average) in enumerate(self._averages.items()):
            average.copy_(torch.tensor(tensors[str(number)]) if tensors else parameter.detach())


@torch.no_grad()
def _assign(values: dict[nn.Parameter, torch.Tensor]) -> None:
    for parameter, value in values.items():
        parameter.copy_(value)
