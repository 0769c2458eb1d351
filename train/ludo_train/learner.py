"""The model, its optimiser, and one pass of gradient descent over a round of self-play."""

import numpy as np
import torch

from ludo_agents.value.features import features
from ludo_env.engine import core
from ludo_env.engine.dice import seed_key
from ludo_env.errors import FileError
from ludo_env.support.jit import Array
from ludo_train.model import Model
from ludo_train.settings import Settings
from ludo_train.soap import Soap
from ludo_train.workers.team import Team

WARM_UP_UPDATES = 30
MAX_LOSS = 20  # a blind guess loses 1.4 at most


def _as_chances(states: Array, targets: Array) -> Array:
    """Targets in the order of play. One whose luck was taken out can fall just below zero."""
    order = (states[:, core.TURN, None] + np.arange(4)) & 3
    chances: Array = np.take_along_axis(targets, order, axis=1).clip(min=0).astype(np.float32)
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


class Learner:
    def __init__(self, settings: Settings, team: Team) -> None:
        self.settings, self.team = settings, team
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed_key(settings.seed, "weights"))
            self.model = Model(settings.seat_layers, settings.table_layers)
        self.device = team.device(settings.device)
        self.model.to(self.device)
        optimizer = Soap if settings.optimizer == "soap" else torch.optim.AdamW
        self.optimizer: torch.optim.Optimizer = optimizer(
            self.model.parameters(), lr=settings.learning_rate, weight_decay=settings.weight_decay
        )
        self.updates = 0

    def learn(
        self, states: Array, targets: Array, done: float, random: np.random.Generator
    ) -> float:
        """Fit a sample of the positions, `done` of the way through the run. Returns the loss."""
        settings = self.settings
        batches = max(1, round(len(states) * settings.sample / settings.batch))
        chosen = random.permutation(len(states))[: batches * settings.batch]
        losses = []
        for batch in np.array_split(chosen, batches):
            positions = states[batch]
            rows = torch.from_numpy(features(positions)).to(self.device)
            target = torch.from_numpy(_as_chances(positions, targets[batch])).to(self.device)
            predicted = self.model(rows).log_softmax(dim=1)
            loss = torch.nn.functional.kl_div(predicted, target, reduction="batchmean")
            self.optimizer.zero_grad()
            loss.backward()
            losses.append(self._average(loss.detach()))
            self.updates += 1
            rate = settings.learning_rate * (1 - done) * min(1, self.updates / WARM_UP_UPDATES)
            self.optimizer.param_groups[0]["lr"] = rate
            self.optimizer.step()
        return float(np.mean(losses))

    def _average(self, loss: torch.Tensor) -> float:
        """Average the gradients and the loss over the team, in one exchange."""
        gradients = [p.grad for p in self.model.parameters() if p.grad is not None]
        mean = (
            self.team.total(torch.cat([g.flatten() for g in (*gradients, loss)])) / self.team.size
        )
        if not (mean[-1] < MAX_LOSS and mean.norm().isfinite()):
            raise FloatingPointError(f"the loss is {mean[-1]:.3g}")
        parts = mean[:-1].split([gradient.numel() for gradient in gradients])
        for gradient, part in zip(gradients, parts, strict=True):
            gradient.copy_(part.view_as(gradient))
        return float(mean[-1])

    def align(self) -> None:
        """Take the leader's weights. Unlike processors round differently, and would drift apart."""
        for parameter in self.model.parameters():
            self.team.follow(parameter.data)

    def tensors(self) -> dict[str, Array]:
        """A copy of all that the learner needs to go on."""
        tensors = {f"model.{name}": value for name, value in self.model.tensors().items()}
        for index, state in self.optimizer.state_dict()["state"].items():
            for name, value in state.items():
                tensors[f"optimizer.{index}.{name}"] = value.cpu().numpy().copy()
        return tensors

    def restore(self, tensors: dict[str, Array], updates: int) -> None:
        try:
            self._load(tensors)
        except (IndexError, KeyError, RuntimeError, TypeError, ValueError):
            raise FileError("the run is damaged: its tensors do not fit its settings") from None
        self.updates = updates

    def _load(self, tensors: dict[str, Array]) -> None:
        weights: dict[str, torch.Tensor] = {}
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key, value in tensors.items():
            part, name = key.split(".", 1)
            if part == "model":
                weights[name] = torch.tensor(value)
            else:
                index, name = name.split(".")
                state.setdefault(int(index), {})[name] = torch.tensor(value)
        self.model.load_state_dict(weights)
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
