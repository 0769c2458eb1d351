"""How far a model's scores are from the targets. They become chances as in `write_chances`."""

import numpy as np
import torch
from torch.nn import functional

from ludo_agents.value.evaluator import MAX_EDGE, in_order_of_play, partner_orders, side_logit
from ludo_env.support.jit import Array
from ludo_train.lessons import Lessons
from ludo_train.settings import Settings

EMPTY_SEAT = -1e4  # a logit whose softmax is exactly zero, and that leaves the loss finite
CLOSE = 0.01  # in the ranking, a move that is this much better is e times as likely


def loss_of(
    scores: torch.Tensor, lessons: Lessons, best_response: bool, settings: Settings
) -> torch.Tensor:
    def ordered(by_seat: Array) -> torch.Tensor:
        return torch.from_numpy(in_order_of_play(lessons.states, by_seat)).to(scores.device)

    partners = torch.from_numpy(partner_orders(lessons.states)).to(scores.device)
    logits = side_logit(scores, scores.gather(1, partners))
    logits = logits.masked_fill(~ordered(lessons.states.seated), EMPTY_SEAT)
    # A target whose luck was taken out can fall just outside the range.
    wanted, own = ordered(lessons.targets.clip(min=0).astype(np.float32)), ordered(lessons.ours)
    if best_response:
        return _own_side(logits, scores.sum(dim=1), wanted, own)
    # Partners' chances, which are equal, count half each.
    wanted /= wanted.sum(dim=1, keepdim=True).clamp(min=1e-9)
    predicted = logits.log_softmax(dim=1)
    loss = functional.kl_div(predicted, wanted, reduction="batchmean")
    if lessons.rolls is None:
        return loss
    rolls = _Rolls(lessons.rolls, scores.device)
    found, taught = ((chances * own).sum(1) for chances in (predicted.exp(), wanted))
    loss = loss + settings.contrast * rolls.centred(found - taught).square().mean()
    if settings.ranking:
        odds = [rolls.log_softmax(chances / CLOSE) for chances in (found, taught)]
        loss = loss + settings.ranking * (odds[1].exp() * (odds[1] - odds[0])).mean()
    return loss


def _own_side(
    logits: torch.Tensor, edge: torch.Tensor, wanted: torch.Tensor, own: torch.Tensor
) -> torch.Tensor:
    """A best response learns only whether its own side wins."""
    odds = logits.masked_fill(~own, EMPTY_SEAT).logsumexp(dim=1)
    odds = odds - logits.masked_fill(own, EMPTY_SEAT).logsumexp(dim=1)
    odds = odds + edge.clamp(-MAX_EDGE, MAX_EDGE)
    chance = (wanted * own).amax(dim=1).clamp(max=1)
    predicted = functional.logsigmoid(torch.stack([odds, -odds], dim=1))
    both = torch.stack([chance, 1 - chance], dim=1)
    return functional.kl_div(predicted, both, reduction="batchmean")


class _Rolls:
    """The moves of each roll, as groups. What all of them share changes no choice."""

    def __init__(self, rolls: Array, device: torch.device) -> None:
        _, groups, sizes = np.unique(rolls, return_inverse=True, return_counts=True)
        self.groups, self.sizes = (torch.from_numpy(own).to(device) for own in (groups, sizes))

    def _sums(self, values: torch.Tensor) -> torch.Tensor:
        return values.new_zeros(len(self.sizes)).index_add(0, self.groups, values)

    def centred(self, values: torch.Tensor) -> torch.Tensor:
        return values - (self._sums(values) / self.sizes)[self.groups]

    def log_softmax(self, values: torch.Tensor) -> torch.Tensor:
        values = self.centred(values)  # so that no power overflows
        return values - self._sums(values.exp()).log()[self.groups]
