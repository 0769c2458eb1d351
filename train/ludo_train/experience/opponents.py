"""Lessons from games against fixed opponents. The learner plays one side of each."""

from collections.abc import Sequence

from ludo_agents.value.evaluator import Evaluator
from ludo_env.bots.bot import Bot, Seating, announce, ask_waiting
from ludo_env.support.jit import Array
from ludo_train.experience.games import LEARNER, Games, Roll
from ludo_train.experience.selfplay import Choices, SelfPlay
from ludo_train.settings.fields import Settings


class AgainstOpponents(SelfPlay):
    def __init__(self, settings: Settings, games: Games, opponents: Sequence[Bot]) -> None:
        super().__init__(settings, games)
        self.opponents = opponents
        games.listen(self._announce)

    def _announce(self, numbers: Array) -> None:
        announce(enumerate(self.opponents), numbers, self.games.lineups[numbers])

    def choose(self, evaluator: Evaluator, roll: Roll, judged: Array) -> Choices:
        games = self.games
        is_theirs = games.lineups[judged, roll.states.turn[judged]] != LEARNER
        pawns, expected, reached = super().choose(evaluator, roll, judged[~is_theirs])
        seating = Seating(games.rows, games.lineups)
        for number, opponent in enumerate(self.opponents):
            # This writes the opponent's choices into `pawns`.
            ask_waiting(opponent, number, games.numbers, seating, pawns)

        # An opponent is asked about the true roll alone. With `all_faces`, the best move at each
        # face stands in for its own to measure that roll's luck, so only what it gives away counts.
        # Without, `expected` and `reached` are still 0 here, and both become `values`.
        theirs = judged[is_theirs]
        values = evaluator(roll.states[theirs].play(pawns[theirs]))  # (theirs, 4), by seat
        expected[theirs] += values - reached[theirs]
        reached[theirs] = values
        return Choices(pawns, expected, reached)
