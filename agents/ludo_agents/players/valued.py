"""Players that move to the afterstate with the best chance to win."""

import copy
import functools
from collections.abc import Sequence

import numpy as np

from ludo_agents.players.agent import Agent, rolled
from ludo_agents.players.lapses import NO_LAPSES, Lapses, pick_best
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.network import Network
from ludo_agents.value.pairs.network import PairNetwork
from ludo_agents.value.search import Expectimax, Moves
from ludo_env.arrays.states import States, before_the_roll
from ludo_env.engine import core
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules
from ludo_env.errors import LudoError
from ludo_env.step.stepping import Playing
from ludo_env.support.jit import Array, kernel


class ValueAgent(Agent):
    """A trained, searching or perfect player, or a user's value function."""

    has_quick_values = True  # enough so to be asked about every face of every roll

    def __init__(
        self, name: str, evaluator: Evaluator, lapses: Lapses | None = None, seed: int | None = None
    ) -> None:
        super().__init__(name, seed)
        self.evaluator = evaluator
        self.static_values = evaluator  # without any search, whatever `evaluator` becomes
        self.lapses = None if lapses == NO_LAPSES else lapses

    def values(self, states: States) -> Array:
        """Each seat's chance to win, before the roll: an array (rows, 4), by seat."""
        return self.evaluator(before_the_roll(states))

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        return pick_best(self.values, self.lapses or NO_LAPSES, states, noise)

    def win_chances(self, rules: Rules | str, positions: Sequence[Position]) -> Array:
        """`values`, for positions."""
        return self.values(States.of(rules, positions))

    def judged_moves(self, states: States, choices_only: bool = False) -> Moves:
        """Each different move of some rolled states, with all seats' chances after it."""
        return Moves(self.values, states, choices_only)

    def move_chances(
        self,
        rules: Rules | str | States,
        positions: Sequence[Position] | None = None,
        dice: Sequence[int] | Array | None = None,
    ) -> Array:
        """The mover's chance to win after each pawn's move: (positions, 4), NaN where illegal.

        Give rules, positions and their dice; or `States` that are rolled, and nothing else.
        """
        if not isinstance(rules, States):
            if positions is None or dice is None:
                raise LudoError("move_chances takes rules, positions and dice, or rolled States")
            return self.judged_moves(rolled(rules, positions, dice)).by_pawn()
        if positions is not None or dice is not None:
            raise LudoError("States hold their positions and dice, so give nothing beside them")
        states = rules
        unrolled = np.flatnonzero((states.die == 0) & ~states.winners.any(axis=1))
        if len(unrolled):
            raise LudoError(f"row {unrolled[0]}: the die is not yet rolled")
        return self.judged_moves(states).by_pawn()

    def looking_ahead(self, depth: int) -> "ValueAgent":
        """A player like this one that judges every move so many rolls deep."""
        deeper = copy.copy(self)
        deeper.evaluator = Expectimax(self.static_values, depth) if depth else self.static_values
        deeper.slow = depth > 0
        deeper._random = copy.deepcopy(self._random)
        return deeper

    @property
    def is_weights(self) -> bool:
        """Whether it judges by one of our networks, and so by no code of a user's."""
        network = self.static_values
        is_our_network = isinstance(network, Network | PairNetwork) and not network.encode
        return type(self) is ValueAgent and is_our_network

    @property
    def is_ours(self) -> bool:
        return self.is_weights or super().is_ours

    @property
    def can_reply(self) -> bool:  # type: ignore[override]
        return self.is_weights and self.evaluator is self.static_values

    def reply(self, rows: Array, number: int, playing: Playing) -> int:
        network = self.evaluator
        assert isinstance(network, Network | PairNetwork)
        lapses = (self.lapses or NO_LAPSES).packed
        reply = _replies()[type(network)]
        seen = np.empty(core.ROLLED_SIZE, np.int64)
        chances = np.empty((4, 4))
        return network.compiled.run(reply.compiled, rows, number, playing, lapses, seen, chances)


@functools.cache
def _replies() -> "dict[type, kernel[..., int]]":
    """For each class of network, the kernel that plays its turns."""
    from ludo_agents.players import network_replies  # it loads Numba

    return {Network: network_replies.by_features, PairNetwork: network_replies.by_pairs}
