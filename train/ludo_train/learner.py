"""The model, its optimiser, and one pass of gradient descent over a round's lessons."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

import numpy as np
import torch
from torch import nn

from ludo_agents.value.encoders import PAIRS
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.module_state import copied
from ludo_agents.value.modules import Scorer
from ludo_agents.value.network import Network
from ludo_agents.value.parts import router, rows_by_part
from ludo_agents.value.weights import Design
from ludo_env.arrays.states import States, rows_of
from ludo_env.errors import AgentError, FileError
from ludo_env.support.jit import Array
from ludo_train.beginning import OwnCode, scorer_maker
from ludo_train.lessons import Lessons
from ludo_train.losses import CLOSE, loss_of
from ludo_train.model import PartedScorer, in_integers
from ludo_train.settings import Settings
from ludo_train.setups import openings
from ludo_train.soap import Soap
from ludo_train.workers.group import WorkerGroup

WARM_UP_UPDATES = 30
MAX_LOSS = 20  # a blind guess loses 1.4 at most
MAX_WEIGHT = 1000  # sound runs of our network stay far below
MASTER = "master"  # among an optimiser's tensors


@contextmanager
def _rough_products() -> Iterator[None]:
    """Since PyTorch 2.9, a program that has set `fp32_precision` cannot use the older setting."""
    cpu, gpu = getattr(torch.backends.mkldnn, "matmul", None), torch.backends.cuda.matmul
    with ExitStack() as after:
        if cpu and {cpu.fp32_precision, gpu.fp32_precision} - {"none", "ieee"}:
            after.callback(setattr, cpu, "fp32_precision", cpu.fp32_precision)
            cpu.fp32_precision = "bf16"
        else:
            after.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("medium")
        yield


def _master(name: str, parameter: nn.Parameter) -> torch.Tensor:
    """What the optimiser steps. In 16 bits, small steps would round away."""
    if parameter.is_complex() or parameter.layout != torch.strided:
        raise AgentError(f"the model cannot learn: its parameter {name} is complex or sparse")
    return parameter if parameter.itemsize >= 4 else parameter.detach().float()


class Learner:
    def __init__(
        self, settings: Settings, design: Design, own: OwnCode, group: WorkerGroup
    ) -> None:
        self.settings, self.design, self.group = settings, design, group
        self._fresh = scorer_maker(settings, design, own)
        self.scorer, self.device = self._fresh(settings.seed), group.device(settings.device)
        self.scorer.move(self.device)
        self.model, self.routes = self.scorer.module, router(design.parts)
        if isinstance(self.scorer, PartedScorer):
            self.scorer.learn_only(openings(settings)[0])
        named = self.model.named_parameters()
        self.masters = {own: _master(name, own) for name, own in named if own.requires_grad}
        if not self.masters:
            raise AgentError("the model cannot learn: it has no parameter that requires a gradient")
        parts = self.model.children() if design.parts else [self.model]
        self.parts = [[own for own in part.parameters() if own.requires_grad] for part in parts]
        optimizer = Soap if settings.optimizer == "soap" else torch.optim.AdamW
        self.optimizer: torch.optim.Optimizer = optimizer(
            list(self.masters.values()), settings.learning_rate, weight_decay=settings.weight_decay
        )
        self.updates = 0
        self.is_ours = design.is_ours

    def evaluator(self) -> Evaluator:
        """The fastest one for the weights as they are, until they next change."""
        if not self.is_ours or (self.device.type != "cpu" and self.design.encoder.name != PAIRS):
            return self.scorer
        if isinstance(network := self.snapshot(), Network):
            network.rough = self.settings.all_faces
        return network

    def snapshot(self) -> Evaluator:
        """What a file of today's weights would give. Later updates leave it alone."""
        if not self.is_ours:
            return self._reloaded()
        return self.design.network(in_integers(self.scorer) or self.scorer.tensors())

    def _reloaded(self) -> Scorer:
        scorer = self._fresh(self.settings.seed ^ 1)  # `load` knows nothing of the run's seed
        scorer.restore(self.scorer.tensors())
        return scorer

    def learn(self, lessons: Lessons, done: float, random: np.random.Generator) -> float:
        """Fit lessons, `done` of the way through the run. Returns the loss.

        Each batch is for one part of the network, so that the optimiser steps no other.
        """
        settings, found = self.settings, rows_by_part(rows_of(lessons.states), self.routes)
        rows = [found.get(part, np.empty(0, np.int64)) for part in range(len(self.parts))]
        counts, total = self.group.totals(*map(len, rows)), 0.0
        self.model.train()
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            if self.design.model is not None:  # its dropout must repeat too
                # Not `torch.manual_seed`, which would reach every GPU's generator.
                torch.default_generator.manual_seed(seed := int(random.integers(2**62)))
                if self.device.type == "cuda":
                    torch.cuda.manual_seed(seed)
            for parameters, own, count in zip(self.parts, rows, counts, strict=True):
                batches = max(1, round(count / self.group.size / settings.batch))
                for batch in np.array_split(own, batches) if count else ():
                    total += self._update(parameters, lessons.take(batch), 1 - done)
        if self.group.size > 1 and (buffers := self.scorer.tensors(buffers_only=True)):
            # Each worker has gathered statistics of its own.
            self.scorer.restore(self.group.share_arrays(buffers), buffers_only=True)
        return total / max(sum(counts), 1)

    def _update(self, parameters: list[nn.Parameter], batch: Lessons, rate: float) -> float:
        """Returns the sum of the losses of all workers' batches."""
        settings, size = self.settings, len(batch.states)
        loss = torch.zeros((), device=self.device)
        if size:
            scores = self.scorer.scores(batch.states)
            loss = loss_of(scores, batch, self.design.best_response, settings)
        # The forward pass stays exact, so the weights settle where play needs them.
        with _rough_products() if settings.rough_gradients else nullcontext():
            if size:
                with self.scorer.running("cannot learn"):
                    loss.backward()
            total = self._average(parameters, loss.detach(), size)
            steps = self.optimizer.state[self.masters[parameters[0]]].get("step", 0)
            warm = min(1, (int(steps) + 1) / WARM_UP_UPDATES)
            self.optimizer.param_groups[0]["lr"] = settings.learning_rate * rate * warm
            with self.scorer.running("cannot learn"):
                self.optimizer.step()
        self.optimizer.zero_grad()
        self._follow_masters(parameters)
        self.updates += 1
        return total

    def _average(self, parameters: list[nn.Parameter], loss: torch.Tensor, size: int) -> float:
        """Give the masters the mean gradient of all workers' lessons, in one exchange."""
        # A batch may have left a parameter out, but not every worker's.
        gradients = [
            torch.zeros_like(p) if p.grad is None else p.grad.to_dense() for p in parameters
        ]
        flat = torch.cat([part.flatten() for part in (*gradients, loss, torch.ones_like(loss))])
        total = self.group.total(flat.mul_(size))
        mean = total[:-1] / total[-1].clamp(min=1)
        taught = self.settings.contrast + self.settings.ranking / CLOSE
        limit = MAX_LOSS + taught * bool(self.settings.teacher)
        if not (mean[-1] < limit and mean.norm().isfinite()):
            raise FloatingPointError(f"the loss is {mean[-1]:.3g}, its gradient {mean.norm():.3g}")
        parts = mean[:-1].split([own.numel() for own in parameters])
        for own, part in zip(parameters, parts, strict=True):
            own.grad, master = None, self.masters[own]
            master.grad = part.view_as(master).to(master.dtype)
        return float(total[-2])

    @torch.no_grad()
    def _follow_masters(self, parameters: list[nn.Parameter]) -> None:
        for own in parameters:
            own.copy_(self.masters[own])  # nothing, where it is its own master

    def align(self) -> None:
        """Take the leader's weights. Unlike processors round differently, and would drift apart."""
        for master in self.masters.values():
            self.group.follow(master.data)
        self._follow_masters(list(self.masters))

    def weights(self, states: States) -> dict[str, Array]:
        """The weights, if they are sane and, for our network, NumPy gives the same chances."""
        tensors, limit = self.scorer.tensors(), MAX_WEIGHT if self.design.model is None else np.inf
        if not all((own.abs() < limit).all() for own in self.masters):
            raise FloatingPointError("the weights have blown up")
        if self.is_ours:  # on the CPU: a GPU may round to TF32, which is no divergence
            gap = np.abs(self.snapshot()(states) - self._reloaded()(states)).max()
            if not gap < (1e-2 if self.design.encoder.name == PAIRS else 1e-3):  # integers round
                raise FloatingPointError(f"NumPy and PyTorch differ by {gap:.3g} in a chance")
        return tensors

    def require_reloading(self, states: States) -> None:
        """Refuse a user's model if what is loaded would not be what was trained."""
        twin = self._reloaded()
        twin.move(self.device)
        chances = []
        for scorer in (self.scorer, twin):
            with torch.random.fork_rng(devices=[]):  # it may draw even when it only judges
                chances.append(scorer(states))
        if not (gap := np.abs(chances[0] - chances[1]).max()) < 1e-5:
            raise AgentError(
                f"the model loads as another player, with chances up to {gap:.2g} away: it keeps "
                "trained or random state outside its state_dict. Hold that in a parameter, or in "
                "a buffer that is persistent"
            )

    def optimizer_tensors(self) -> dict[str, Array]:
        state = self.optimizer.state_dict()["state"]
        tensors = {f"{index}.{name}": own[name] for index, own in state.items() for name in own}
        for index, (own, master) in enumerate(self.masters.items()):
            tensors |= {} if own is master else {f"{index}.{MASTER}": master}
        return {name: copied(tensor) for name, tensor in tensors.items()}

    def restore(self, weights: dict[str, Array], optimizer: dict[str, Array], updates: int) -> None:
        state: dict[int, dict[str, torch.Tensor]] = {}
        try:
            self.scorer.restore(weights)
            for key, value in optimizer.items():
                index, name = key.split(".")
                state.setdefault(int(index), {})[name] = torch.from_numpy(value.copy())
            for number, (own, master) in enumerate(self.masters.items()):
                master.data.copy_(state.get(number, {}).pop(MASTER, own.data))
            self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        except (IndexError, KeyError, RuntimeError, TypeError, ValueError) as error:
            if isinstance(error, AgentError) and not self.is_ours:
                raise
            raise FileError("the run is damaged: its tensors do not fit its settings") from None
        self.updates = updates
