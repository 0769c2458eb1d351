"""The model, its optimiser, and one pass of gradient descent over a round's lessons."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

import numpy as np
import torch
from torch import nn

from ludo_agents.players.valued import ValueAgent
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
from ludo_train.learning.averaging import AveragedWeights
from ludo_train.learning.building import UsersCode, scorer_maker
from ludo_train.learning.lessons import Lessons
from ludo_train.learning.losses import RANKING_TEMPERATURE, loss_of
from ludo_train.learning.model import PartedScorer, in_integers
from ludo_train.learning.soap import Soap
from ludo_train.settings.fields import Settings
from ludo_train.settings.setups import openings
from ludo_train.workers.group import WorkerGroup

WARM_UP_UPDATES = 30
MAX_LOSS = 20  # a blind guess loses 1.4 at most
MAX_WEIGHT = 1000  # sound runs of our network stay far below
FLOAT32_COPY = "master"  # its name among an optimiser's stored tensors


@contextmanager
def _rough_products() -> Iterator[None]:
    """Let matrix products round to bfloat16."""
    # Since PyTorch 2.9, a program that has set `fp32_precision` cannot use the older setting.
    cpu = getattr(torch.backends.mkldnn, "matmul", None)
    gpu = torch.backends.cuda.matmul
    with ExitStack() as after:
        if cpu and {cpu.fp32_precision, gpu.fp32_precision} - {"none", "ieee"}:
            after.callback(setattr, cpu, "fp32_precision", cpu.fp32_precision)
            cpu.fp32_precision = "bf16"
        else:
            after.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("medium")
        yield


def _tensor_to_step(name: str, parameter: nn.Parameter) -> torch.Tensor:
    """The parameter, or a float32 copy of one in 16 bits, where small steps would round away."""
    if parameter.is_complex() or parameter.layout != torch.strided:
        raise AgentError(f"the model cannot learn: its parameter {name} is complex or sparse")
    return parameter if parameter.itemsize >= 4 else parameter.detach().float()


def _learning(module: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


class Learner:
    def __init__(
        self, settings: Settings, design: Design, code: UsersCode, group: WorkerGroup
    ) -> None:
        self.settings = settings
        self.design = design
        self.group = group
        self.is_ours = design.is_ours
        self.updates = 0
        self.device = group.device(settings.device)
        self._make_scorer = scorer_maker(settings, design, code)
        self.scorer = self._make_scorer(settings.seed)
        self.scorer.move(self.device)
        if isinstance(self.scorer, PartedScorer):
            self.scorer.learn_only(openings(settings)[0])
        self.model = self.scorer.module

        # A network may have *parts*: smaller ones, of which each position is routed to one.
        self._routes = router(design.parts)
        parts = self.model.children() if design.parts else [self.model]
        self._parameters_by_part = [_learning(part) for part in parts]
        self._stepped = {  # by parameter
            parameter: _tensor_to_step(name, parameter)
            for name, parameter in self.model.named_parameters()
            if parameter.requires_grad
        }
        if not self._stepped:
            raise AgentError("the model cannot learn: it has no parameter that requires a gradient")
        optimizer = Soap if settings.optimizer == "soap" else torch.optim.AdamW
        self.optimizer: torch.optim.Optimizer = optimizer(
            list(self._stepped.values()), settings.learning_rate, weight_decay=settings.weight_decay
        )
        self.average = AveragedWeights(self._stepped, settings.averaging)

    def evaluator(self) -> Evaluator:
        """The fastest one for the weights as they are, until they next change."""
        if not self.is_ours or (self.device.type != "cpu" and self.design.encoder.name != PAIRS):
            return self.scorer
        network = self.snapshot()
        if isinstance(network, Network):
            # Its shortcut pays where many moves from one position are judged.
            network.rough = self.settings.all_faces
        return network

    def snapshot(self) -> Evaluator:
        """What a file of today's weights would give. Later updates leave it alone."""
        if not self.is_ours:
            return self._reloaded()
        return self.design.network(in_integers(self.scorer) or self.scorer.tensors())

    def player(self, evaluator: Evaluator) -> ValueAgent:
        """The agent that plays by one of those two, with the run's lapses."""
        return ValueAgent("learner", evaluator, self.settings.lapses, self.settings.seed)

    def _reloaded(self) -> Scorer:
        scorer = self._make_scorer(self.settings.seed ^ 1)  # `load` knows nothing of the run's seed
        scorer.restore(self.scorer.tensors())
        return scorer

    def learn(self, lessons: Lessons, done: float, random: np.random.Generator) -> float:
        """Fit lessons, `done` of the way through the run. Returns the mean loss.

        Each batch is for one part of the network, so that the optimiser steps no other.
        """
        by_part = rows_by_part(rows_of(lessons.states), self._routes)
        no_rows = np.empty(0, np.int64)
        rows = [by_part.get(part, no_rows) for part in range(len(self._parameters_by_part))]
        counts = self.group.totals(*map(len, rows))  # by part, over all workers
        total_loss = 0.0
        self.model.train()
        with self._seeded(random):
            for part, count in enumerate(counts):
                if not count:
                    continue
                batches = max(1, round(count / self.group.size / self.settings.batch))
                for batch in np.array_split(rows[part], batches):
                    total_loss += self._update(part, lessons.take(batch), done)
        self._share_buffers()
        return total_loss / max(sum(counts), 1)

    @contextmanager
    def _seeded(self, random: np.random.Generator) -> Iterator[None]:
        """A user's model may have dropout, which must repeat too."""
        is_on_gpu = self.device.type == "cuda"
        with torch.random.fork_rng([self.device] if is_on_gpu else []):
            if self.design.model is not None:
                seed = int(random.integers(2**62))
                # Not `torch.manual_seed`, which would reach every GPU's generator.
                torch.default_generator.manual_seed(seed)
                if is_on_gpu:
                    torch.cuda.manual_seed(seed)
            yield

    def _share_buffers(self) -> None:
        """Each worker has gathered statistics of its own. The leader's hold."""
        if self.group.size > 1 and (buffers := self.scorer.tensors(buffers_only=True)):
            self.scorer.restore(self.group.share_arrays(buffers), buffers_only=True)

    def _update(self, part: int, batch: Lessons, done: float) -> float:
        """One step. Returns the sum of the losses of all workers' lessons."""
        parameters = self._parameters_by_part[part]
        size = len(batch.states)  # may be 0, where only other workers have met this part
        loss = torch.zeros((), device=self.device)
        if size:
            scores = self.scorer.scores(batch.states)
            loss = loss_of(scores, batch, self.design.best_response, self.settings)
        # The forward pass stays exact, so the weights settle where play needs them.
        with _rough_products() if self.settings.rough_gradients else nullcontext():
            if size:
                with self.scorer.running("cannot learn"):
                    loss.backward()
            total_loss = self._average_gradients(parameters, loss.detach(), size)
            self.optimizer.param_groups[0]["lr"] = self._learning_rate(parameters, done)
            with self.scorer.running("cannot learn"):
                self.optimizer.step()
        self.optimizer.zero_grad()
        self._follow_stepped(parameters)
        self.average.update(parameters)
        self.updates += 1
        return total_loss

    def _learning_rate(self, parameters: list[nn.Parameter], done: float) -> float:
        """It rises over a part's first updates, and falls to zero over the run."""
        steps = int(self.optimizer.state[self._stepped[parameters[0]]].get("step", 0))
        warmth = min(1, (steps + 1) / WARM_UP_UPDATES)
        return self.settings.learning_rate * (1 - done) * warmth

    def _average_gradients(
        self, parameters: list[nn.Parameter], loss: torch.Tensor, size: int
    ) -> float:
        """Give the optimiser the mean gradient of all workers' lessons, in one exchange."""
        # A batch may have left a parameter out, but not every worker's.
        gradients = [
            torch.zeros_like(parameter) if parameter.grad is None else parameter.grad.to_dense()
            for parameter in parameters
        ]
        # One flat tensor: the gradients, the loss and a 1, each times the worker's lessons.
        flat = torch.cat([item.flatten() for item in (*gradients, loss, torch.ones_like(loss))])
        totals = self.group.total(flat.mul_(size))
        means = totals[:-1] / totals[-1].clamp(min=1)
        mean_loss = means[-1]
        if not (mean_loss < self._loss_limit() and means.norm().isfinite()):
            raise FloatingPointError(
                f"the loss is {mean_loss:.3g}, its gradient {means.norm():.3g}"
            )
        mean_gradients = means[:-1].split([parameter.numel() for parameter in parameters])
        for parameter, gradient in zip(parameters, mean_gradients, strict=True):
            parameter.grad = None
            stepped = self._stepped[parameter]
            stepped.grad = gradient.view_as(stepped).to(stepped.dtype)
        return float(totals[-2])

    def _loss_limit(self) -> float:
        """Beyond it, a run has diverged."""
        if not self.settings.teacher:
            return MAX_LOSS
        return MAX_LOSS + self.settings.contrast + self.settings.ranking / RANKING_TEMPERATURE

    @torch.no_grad()
    def _follow_stepped(self, parameters: list[nn.Parameter]) -> None:
        for parameter in parameters:
            parameter.copy_(self._stepped[parameter])  # nothing, unless it has 16 bits

    def align(self) -> None:
        """Take the leader's weights. Unlike processors round differently, and would drift apart."""
        for stepped in self._stepped.values():
            self.group.follow(stepped.data)
        self._follow_stepped(list(self._stepped))

    def weights(self, states: States) -> dict[str, Array]:
        """The weights, if they are sane and, for our network, NumPy gives the same chances."""
        tensors = self.scorer.tensors()
        limit = MAX_WEIGHT if self.design.model is None else np.inf
        if not all((parameter.abs() < limit).all() for parameter in self._stepped):
            raise FloatingPointError("the weights have blown up")
        if self.is_ours:  # on the CPU: a GPU may round to TF32, which is no divergence
            gap = np.abs(self.snapshot()(states) - self._reloaded()(states)).max()
            if not gap < (1e-2 if self.design.encoder.name == PAIRS else 1e-3):  # integers round
                raise FloatingPointError(f"NumPy and PyTorch differ by {gap:.3g} in a chance")
        return tensors

    def players_tensors(self) -> dict[str, Array]:
        """Those of the player's file, or nothing if they are the model's own."""
        with self.average.in_the_model():
            if integers := in_integers(self.scorer):
                return integers
            return self.scorer.tensors() if self.settings.averaging else {}

    def require_reloading(self, states: States) -> None:
        """Refuse a user's model if what is loaded would not be what was trained."""
        twin = self._reloaded()
        twin.move(self.device)
        chances = []
        for scorer in (self.scorer, twin):
            with torch.random.fork_rng(devices=[]):  # it may draw even when it only judges
                chances.append(scorer(states))
        gap = np.abs(chances[0] - chances[1]).max()
        if not gap < 1e-5:
            raise AgentError(
                f"the model loads as another player, with chances up to {gap:.2g} away: it keeps "
                "trained or random state outside its state_dict. Hold that in a parameter, or in "
                "a buffer that is persistent"
            )

    def optimizer_tensors(self) -> dict[str, Array]:
        """By the number of a parameter and a name, as in "0.step"."""
        tensors = {}
        for number, state in self.optimizer.state_dict()["state"].items():
            for name, tensor in state.items():
                tensors[f"{number}.{name}"] = copied(tensor)
        for number, (parameter, stepped) in enumerate(self._stepped.items()):
            if parameter is not stepped:
                tensors[f"{number}.{FLOAT32_COPY}"] = copied(stepped)
        return tensors

    def restore(
        self,
        weights: dict[str, Array],
        optimizer: dict[str, Array],
        average: dict[str, Array],
        updates: int,
    ) -> None:
        states: dict[int, dict[str, torch.Tensor]] = {}  # by the number of a parameter
        try:
            self.scorer.restore(weights)
            for key, value in optimizer.items():
                number, name = key.split(".")
                states.setdefault(int(number), {})[name] = torch.from_numpy(value.copy())
            for index, (parameter, stepped) in enumerate(self._stepped.items()):
                stepped.data.copy_(states.get(index, {}).pop(FLOAT32_COPY, parameter.data))
            self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": states})
            self.average.restore(average)
        except (IndexError, KeyError, RuntimeError, TypeError, ValueError) as error:
            if isinstance(error, AgentError) and not self.is_ours:
                raise
            raise FileError("the run is damaged: its tensors do not fit its settings") from None
        self.updates = updates
