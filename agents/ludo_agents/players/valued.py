"""Players that move to the afterstate with the best chance to win."""

import copy
import functools
from collections.abc import Callable, Sequence

from ludo_agents.players.agent import Agent, rolled
from ludo_agents.players.lapses import Lapses, pick_with_lapses
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.network import Network
from ludo_agents.value.search import Expectimax, Moves
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules
from ludo_env.envs.states import States, before_the_roll
from ludo_env.support.jit import Array


class ValueAgent(Agent):
    """A trained, searching or perfect player, or a user's value function."""

    def __init__(
        self, name: str, evaluator: Evaluator, lapses: Lapses | None = None, seed: int | None = None
    ) -> None:
        super().__init__(name, seed)
        self.evaluator = self.glance = evaluator  # the second never looks ahead
        self.lapses = None if lapses == Lapses() else lapses

    def values(self, states: States) -> Array:
        """Each seat's chance to win, before the roll: an array (rows, 4), by seat."""
        return self.evaluator(before_the_roll(states))

    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        if self.lapses:
            return pick_with_lapses(self.values, self.lapses, states, noise)
        moves = Moves(self.values, states, choices_only=True)
        pawns: Array = moves.pawns[moves.best()]
        return pawns

    def win_chances(self, rules: Rules | str, positions: Sequence[Position]) -> Array:
        """`values`, for positions."""
        return self.values(States.of(rules, positions))

    def move_chances(
        self, rules: Rules | str, positions: Sequence[Position], dice: Sequence[int] | Array
    ) -> Array:
        """The mover's chance to win after each pawn's move: (positions, 4), NaN where illegal."""
        return Moves(self.values, rolled(rules, positions, dice)).by_pawn()

    def _looking_ahead(self, depth: int) -> "ValueAgent":
        """A player like this one that judges every move so many rolls deep."""
        deeper = copy.copy(self)
        deeper.evaluator = Expectimax(self.glance, depth) if depth else self.glance
        deeper.slow = depth > 0
        deeper._random = copy.deepcopy(self._random)
        return deeper

    def _replies(self) -> Callable[..., int] | None:
        if type(self) is not ValueAgent or type(self.evaluator) is not Network:
            return None
        return self._reply

    def _reply(self, *arguments: object) -> int:
        assert isinstance(self.evaluator, Network)
        return _network_replies()(self.evaluator, self.lapses, *arguments)


@functools.cache
def _network_replies() -> Callable[..., int]:
    from ludo_agents.players.network_replies import reply  # it loads Numba

    return reply
