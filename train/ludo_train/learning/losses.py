"""How far a model's scores are from the targets. They become chances as in `write_chances`."""

import numpy as np
import torch
from torch.nn import functional

from ludo_agents.value.evaluator import MAX_EDGE, in_order_of_play, partner_orders, side_logit
from ludo_env.support.jit import Array
from ludo_train.learning.lessons import Lessons
from ludo_train.settings.fields import Settings

EMPTY_SEAT = -1e4  # a logit whose softmax is exactly zero, and that leaves the loss finite
RANKING_TEMPERATURE = 0.01  # a move that is this much better is e times as likely


def loss_of(
    scores: torch.Tensor, lessons: Lessons, best_response: bool, settings: Settings
) -> torch.Tensor:
    """`scores` is (positions, 4), with the seat to roll first. So is every tensor of four here."""

    def ordered(by_seat: Array) -> torch.Tensor:
        return torch.from_numpy(in_order_of_play(lessons.states, by_seat)).to(scores.device)

    partners = torch.from_numpy(partner_orders(lessons.states)).to(scores.device)
    logits = side_logit(scores, scores.gather(1, partners))
    logits = logits.masked_fill(~ordered(lessons.states.seated), EMPTY_SEAT)
    # A target whose luck was taken out can fall just outside the range.
    targets = ordered(lessons.targets.clip(min=0).astype(np.float32))
    is_scored = ordered(lessons.scored_seats)
    if best_response:
        # A softmax ignores the scores' sum. So that is free to say how much better we play.
        edge = scores.sum(dim=1)
        return _of_our_side(logits, edge, targets, is_scored)

    # Partners' chances, which are equal, count half each.
    targets /= targets.sum(dim=1, keepdim=True).clamp(min=1e-9)
    log_chances = logits.log_softmax(dim=1)
    loss = functional.kl_div(log_chances, targets, reduction="batchmean")
    if lessons.rolls is None:
        return loss

    # A teacher's lessons also say how the moves of one roll compare, for the seat that chose.
    rolls = _Rolls(lessons.rolls, scores.device)
    predicted = (log_chances.exp() * is_scored).sum(1)  # (positions,)
    taught = (targets * is_scored).sum(1)
    loss = loss + settings.contrast * rolls.centred(predicted - taught).square().mean()
    if settings.ranking:
        predicted_order = rolls.log_softmax(predicted / RANKING_TEMPERATURE)
        taught_order = rolls.log_softmax(taught / RANKING_TEMPERATURE)
        divergence = taught_order.exp() * (taught_order - predicted_order)
        loss = loss + settings.ranking * divergence.mean()
    return loss


def _of_our_side(
    logits: torch.Tensor, edge: torch.Tensor, targets: torch.Tensor, is_scored: torch.Tensor
) -> torch.Tensor:
    """A best response learns only whether its own side wins. `edge`: (positions,), log-odds."""
    log_odds = logits.masked_fill(~is_scored, EMPTY_SEAT).logsumexp(dim=1)
    log_odds = log_odds - logits.masked_fill(is_scored, EMPTY_SEAT).logsumexp(dim=1)
    log_odds = log_odds + edge.clamp(-MAX_EDGE, MAX_EDGE)
    wins = (targets * is_scored).amax(dim=1).clamp(max=1)  # (positions,)
    predicted = functional.logsigmoid(torch.stack([log_odds, -log_odds], dim=1))
    wanted = torch.stack([wins, 1 - wins], dim=1)
    return functional.kl_div(predicted, wanted, reduction="batchmean")


class _Rolls:
    """The moves of each roll, as groups. What all of them share changes no choice."""

    def __init__(self, rolls: Array, device: torch.device) -> None:
        _, groups, sizes = np.unique(rolls, return_inverse=True, return_counts=True)
        self.groups = torch.from_numpy(groups).to(device)  # (positions,): which roll each is of
        self.sizes = torch.from_numpy(sizes).to(device)  # (rolls,)

    def _sums(self, values: torch.Tensor) -> torch.Tensor:
        return values.new_zeros(len(self.sizes)).index_add(0, self.groups, values)

    def centred(self, values: torch.Tensor) -> torch.Tensor:
        return values - (self._sums(values) / self.sizes)[self.groups]

    def log_softmax(self, values: torch.Tensor) -> torch.Tensor:
        values = self.centred(values)  # so that no power overflows
        return values - self._sums(values.exp()).log()[self.groups]
