"""The model, its optimiser, and one pass of gradient descent over a round of self-play."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from torch.nn import functional

from ludo_agents.value import evaluator
from ludo_agents.value.evaluator import Evaluator, in_order_of_play, partner_orders, side_logit
from ludo_agents.value.weights import Design
from ludo_env.arrays.states import States
from ludo_env.errors import AgentError, FileError
from ludo_env.support.jit import Array
from ludo_train.beginning import OwnCode, make_scorer
from ludo_train.model import PartedScorer
from ludo_train.selfplay import Round
from ludo_train.settings import Settings
from ludo_train.setups import openings
from ludo_train.soap import Soap
from ludo_train.workers.group import WorkerGroup

WARM_UP_UPDATES = 30
MAX_LOSS = 20  # a blind guess loses 1.4 at most
MAX_WEIGHT = 1000  # sound runs of our network stay far below
EMPTY_SEAT = -1e4  # a logit whose softmax is exactly zero, and that leaves the loss finite


@contextmanager
def _rough_products() -> Iterator[None]:
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


class Learner:
    def __init__(
        self, settings: Settings, design: Design, own: OwnCode, group: WorkerGroup
    ) -> None:
        self.settings, self.design, self.group = settings, design, group
        self.scorer = make_scorer(settings, design, own)
        self.device = group.device(settings.device)
        self.model = self.scorer.module.to(self.device)
        if isinstance(self.scorer, PartedScorer):
            self.scorer.learn_only(openings(settings)[0])
        self.parameters = [p for p in self.model.parameters() if p.requires_grad]
        optimizer = Soap if settings.optimizer == "soap" else torch.optim.AdamW
        self.optimizer: torch.optim.Optimizer = optimizer(
            self.parameters, lr=settings.learning_rate, weight_decay=settings.weight_decay
        )
        self.updates = 0
        self.is_ours = design.is_ours

    def evaluator(self) -> Evaluator:
        """The fastest one for the weights as they are, until they next change."""
        if self.is_ours and self.device.type == "cpu":
            network = self.design.network(self.scorer.tensors())
            network.rough = self.settings.all_faces
            return network
        return self.scorer

    def snapshot(self) -> Evaluator:
        """One that later updates leave alone."""
        if self.is_ours:
            return self.design.network(self.scorer.tensors())
        frozen = copy.copy(self.scorer)
        with self.scorer.running("could not be copied"):
            frozen.module = copy.deepcopy(self.model)
        return frozen

    def learn(self, played: Round, done: float, random: np.random.Generator) -> float:
        """Fit a sample of the positions, `done` of the way through the run. Returns the loss."""
        settings = self.settings
        batches = max(1, round(len(played.states) * settings.sample / settings.batch))
        chosen = random.permutation(len(played.states))[: batches * settings.batch]
        losses, rate = [], settings.learning_rate * (1 - done)
        self.model.train()
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            if self.design.model is not None:  # its dropout must repeat too
                # Not `torch.manual_seed`, which would reach every GPU's generator.
                torch.default_generator.manual_seed(seed := int(random.integers(2**62)))
                if self.device.type == "cuda":
                    torch.cuda.manual_seed(seed)
            for batch in np.array_split(chosen, batches):
                loss = self._loss(played.states[batch], played.targets[batch], played.ours[batch])
                self.optimizer.zero_grad()
                # The forward pass stays exact, so the weights settle where play needs them.
                with _rough_products() if settings.rough_gradients else nullcontext():
                    with self.scorer.running("cannot learn"):
                        loss.backward()
                    losses.append(self._average(loss.detach()))
                    self.updates += 1
                    warm = min(1, self.updates / WARM_UP_UPDATES)
                    self.optimizer.param_groups[0]["lr"] = rate * warm
                    self.optimizer.step()
        for buffer in self.model.buffers():  # each worker has gathered statistics of its own
            self.group.follow(buffer)
        return float(np.mean(losses))

    def _loss(self, states: States, targets: Array, ours: Array) -> torch.Tensor:
        """How far the targets are from what `write_chances` makes of the scores."""

        def ordered(by_seat: Array) -> torch.Tensor:
            return torch.from_numpy(in_order_of_play(states, by_seat)).to(self.device)

        scores = self.scorer.scores(states)
        partners = torch.from_numpy(partner_orders(states)).to(self.device)
        logits = side_logit(scores, scores.gather(1, partners))
        logits = logits.masked_fill(~ordered(states.seated), EMPTY_SEAT)
        # A target whose luck was taken out can fall just outside the range.
        wanted = ordered(targets.clip(min=0).astype(np.float32))
        if not self.design.best_response:  # partners' chances, which are equal, count half each
            wanted /= wanted.sum(dim=1, keepdim=True)
            return functional.kl_div(logits.log_softmax(dim=1), wanted, reduction="batchmean")
        own = ordered(ours)
        odds = logits.masked_fill(~own, EMPTY_SEAT).logsumexp(dim=1)
        odds = odds - logits.masked_fill(own, EMPTY_SEAT).logsumexp(dim=1)
        odds = odds + scores.sum(dim=1).clamp(-evaluator.MAX_EDGE, evaluator.MAX_EDGE)
        chance = (wanted * own).amax(dim=1).clamp(max=1)
        predicted = functional.logsigmoid(torch.stack([odds, -odds], dim=1))
        both = torch.stack([chance, 1 - chance], dim=1)
        return functional.kl_div(predicted, both, reduction="batchmean")

    def _average(self, loss: torch.Tensor) -> float:
        """Average the gradients and the loss over the group, in one exchange."""
        gradients = []
        for parameter in self.parameters:  # a batch may have left one out, but not every worker's
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            gradients.append(parameter.grad)
        flat = torch.cat([part.flatten() for part in (*gradients, loss)])
        mean = self.group.total(flat) / self.group.size
        if not (mean[-1] < MAX_LOSS and mean.norm().isfinite()):
            raise FloatingPointError(f"the loss is {mean[-1]:.3g}")
        parts = mean[:-1].split([gradient.numel() for gradient in gradients])
        for gradient, part in zip(gradients, parts, strict=True):
            gradient.copy_(part.view_as(gradient))
        return float(mean[-1])

    def align(self) -> None:
        """Take the leader's weights. Unlike processors round differently, and would drift apart."""
        for parameter in self.parameters:
            self.group.follow(parameter.data)

    def weights(self, states: States) -> dict[str, Array]:
        """The weights, if they are sane and, for our network, NumPy gives the same chances."""
        tensors = self.scorer.tensors()
        limit = MAX_WEIGHT if self.design.model is None else np.inf
        if not all((np.abs(tensor) < limit).all() for tensor in tensors.values()):
            raise FloatingPointError("the weights have blown up")
        if self.is_ours:
            on_cpu = copy.copy(self.scorer)  # a GPU may round to TF32, which is no divergence
            on_cpu.module = copy.deepcopy(self.model).cpu()
            gap = np.abs(self.design.network(tensors)(states) - on_cpu(states)).max()
            if not gap < 1e-3:
                raise FloatingPointError(f"NumPy and PyTorch differ by {gap:.3g} in a chance")
        return tensors

    def optimizer_tensors(self) -> dict[str, Array]:
        return {
            f"{index}.{name}": value.cpu().numpy().copy()
            for index, state in self.optimizer.state_dict()["state"].items()
            for name, value in state.items()
        }

    def restore(self, weights: dict[str, Array], optimizer: dict[str, Array], updates: int) -> None:
        state: dict[int, dict[str, torch.Tensor]] = {}
        try:
            self.scorer.restore(weights)
            for key, value in optimizer.items():
                index, name = key.split(".")
                state.setdefault(int(index), {})[name] = torch.tensor(value)
            self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        except (IndexError, KeyError, RuntimeError, TypeError, ValueError) as error:
            if isinstance(error, AgentError) and not self.is_ours:
                raise
            raise FileError("the run is damaged: its tensors do not fit its settings") from None
        self.updates = updates
