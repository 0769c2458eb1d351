"""A person's mistakes: playing well on a board of which part went unnoticed."""

import functools
from dataclasses import asdict, dataclass

from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Moves
from ludo_env.engine import core, moves
from ludo_env.engine.board import HOME, LAST, OWN_TRACK, TRACK, YARD, seen_by
from ludo_env.engine.core import State
from ludo_env.engine.dice import BITS, derive
from ludo_env.envs.states import States, from_rows, rows_of
from ludo_env.errors import LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array, kernel, shared, shared_large

GLANCE = 12  # how far behind a square a pawn counts as a threat to it


@dataclass(frozen=True)
class Lapses:
    """How a player falls short. Each is from 0 to 1, and all 0 is a player who sees everything."""

    miss_threat: float = 0.0  # the chance not to see each pawn that is close behind
    miss_capture: float = 0.0  # the chance not to see each capture that is on offer
    hurry: float = 0.0  # the share of win chance that it gives up to move its leading pawn

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if type(value) not in (int, float) or not 0 <= value <= 1:
                raise LudoError(f"{name} must be a number from 0 to 1, not {brief(value)}")

    @functools.cached_property
    def shares(self) -> tuple[float, float, float]:
        """The three, as kernels take them."""
        return float(self.miss_threat), float(self.miss_capture), float(self.hurry)


@shared_large
def overlook(state: State, noise: int, miss_threat: float, miss_capture: float) -> None:
    """Send the opponents that go unseen to their yards. The legal pawns stay the true ones."""
    seat = core.moving(state)
    view = moves.outlook(state, seat)
    targets = at_stake = 0  # pawns that could be captured; places that are left or landed on
    for pawn in range(4):
        if (state[core.LEGAL] >> pawn) & 1:
            move = moves.describe(state, view, state[core.DIE], pawn)
            targets |= move.victims
            at_stake |= (1 << move.target) | ((1 << (move.origin + 1)) >> 1)
    at_stake &= OWN_TRACK
    glance = (1 << GLANCE) - 1
    for pawn in range(16):
        if not core.is_opponent(state, seat, pawn >> 2) or not YARD < state[pawn] <= LAST:
            continue
        place = seen_by(seat, pawn >> 2, state[pawn])
        round_the_corner = (at_stake & glance) << (TRACK - 1 - place)
        chance = miss_threat if ((at_stake >> (place + 1)) | round_the_corner) & glance else 0.0
        if (targets >> pawn) & 1:
            chance = miss_capture
        # One draw for each square: a stack is seen or missed whole.
        if derive(noise, place) < chance * BITS:
            state[pawn] = YARD
    core.index_state(state)


@shared
def hurry_factor(state: State, pawn: int, hurry: float) -> float:
    """What a move's chance counts for: less, unless it moves the leading pawn."""
    first, lead = 4 * core.moving(state), 0
    for other in range(first, first + 4):
        lead = max(lead, state[other] if state[other] != HOME else YARD)
    return 1.0 if state[first + pawn] == lead else 1 - hurry


@kernel
def _overlook_all(rows: Array, noise: Array, miss_threat: float, miss_capture: float) -> None:
    for index in range(len(rows)):
        overlook(rows[index], noise[index], miss_threat, miss_capture)


@kernel
def _hurry_all(origins: Array, pawns: Array, rows: Array, hurry: float, scores: Array) -> None:
    for index in range(len(origins)):
        scores[index] *= hurry_factor(rows[origins[index]], pawns[index], hurry)


def pick_with_lapses(evaluator: Evaluator, lapses: Lapses, states: States, noise: Array) -> Array:
    """The legal pawn that looks best on the board as this player sees it."""
    seen = rows_of(states).copy()
    _overlook_all(seen, noise, *lapses.shares[:2])
    judged = Moves(evaluator, from_rows(seen), choices_only=True)
    _hurry_all(judged.origins, judged.pawns, seen, lapses.shares[2], judged.chances)
    pawns: Array = judged.pawns[judged.best()]
    return pawns
