"""An agent whose values are believed: the judge of a measurement, or a teacher."""

from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.evaluator import are_chances
from ludo_agents.value.search import Moves
from ludo_env.arrays.states import States
from ludo_env.errors import AgentError
from ludo_env.support.jit import Array


class Judge:
    """It is an `Evaluator`. All that it says is checked to be chances."""

    def __init__(self, agent: ValueAgent, role: str = "judge") -> None:
        self.agent = agent
        self._role = role

    def __call__(self, states: States) -> Array:
        """(rows, 4), by seat: each one's chance before the roll."""
        return self._checked(self.agent.values(states))

    def moves(self, states: States, choices_only: bool = False) -> Moves:
        """Its verdict on each move of some rolled states."""
        moves = self.agent.judged_moves(states, choices_only)
        self._checked(moves.values)
        return moves

    def require_quick_values(self) -> None:
        if not self.agent.has_quick_values:
            raise AgentError(
                f"{self.agent.name} cannot measure luck, which would take it a dozen rollouts for "
                "every roll. Take hard or swift: any judge takes the luck out fairly"
            )

    def _checked(self, values: Array) -> Array:
        if not are_chances(values):
            found = f"{values.min():.3g} to {values.max():.3g}"
            name = self.agent.name
            raise AgentError(f"a {self._role}'s values are from 0 to 1; {name!r} gave {found}")
        return values
