"""How far a model's scores are from the targets. They become chances as in `write_chances`."""

import numpy as np
import torch
from torch.nn import functional

from ludo_agents.value.evaluator import MAX_EDGE, in_order_of_play, partner_orders, side_logit
from ludo_env.support.jit import Array
from ludo_train.lessons import Lessons

EMPTY_SEAT = -1e4  # a logit whose softmax is exactly zero, and that leaves the loss finite


def loss_of(
    scores: torch.Tensor, lessons: Lessons, best_response: bool, contrast: float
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
    return loss + contrast * _between_moves(
        ((predicted.exp() - wanted) * own).sum(1), lessons.rolls
    )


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


def _between_moves(errors: torch.Tensor, rolls: Array) -> torch.Tensor:
    """The squared errors, less what all moves of a roll share: that part changes no choice."""
    _, groups, sizes = np.unique(rolls, return_inverse=True, return_counts=True)
    group, size = (torch.from_numpy(array).to(errors.device) for array in (groups, sizes))
    means = errors.new_zeros(len(size)).index_add(0, group, errors) / size
    return (errors - means[group]).square().mean()
