"""A game as Hard sees it: the chances at every roll, and what dice and moves did to them."""

from dataclasses import dataclass

import numpy as np

from ludo_agents.value.search import every_face
from ludo_cli.coach.hints import judge
from ludo_env import Game
from ludo_env.batch import States
from ludo_env.support.jit import Array


@dataclass(frozen=True)
class Analysis:
    """Arrays have a row for each roll and a column for each seat."""

    chances: Array  # before each roll, and at the end
    luck: Array  # what the die changed, with the best move
    moves: Array  # what the move changed, against the best one
    best: Array  # the best pawn for each roll
    movers: Array

    def split(self, seat: int) -> dict[str, float]:
        """The change in a seat's chance from start to end, by its cause. The parts add up."""
        own = self.movers == seat
        parts = {
            "luck": self.luck[:, seat].sum(),
            "own moves": self.moves[own, seat].sum(),
            "others' moves": self.moves[~own, seat].sum(),
        }
        parts["unexplained"] = self.chances[-1, seat] - self.chances[0, seat] - sum(parts.values())
        return {cause: float(change) for cause, change in parts.items()}

    def costliest(self, seat: int, count: int, least: float) -> list[int]:
        costs = np.where(self.movers == seat, -self.moves[:, seat], 0)
        return [
            int(roll) for roll in np.argsort(-costs, kind="stable")[:count] if costs[roll] >= least
        ]


def analyse(game: Game) -> Analysis:
    evaluator = judge().values
    states = States.of(game.rules, [*(turn.position for turn in game.turns), game.position])
    pawns, values = every_face(evaluator, states)
    rolls, faces = np.arange(len(game.turns)), np.array([turn.die - 1 for turn in game.turns], int)
    chances, after_best = values.mean(axis=1), values[rolls, faces]
    return Analysis(
        chances,
        after_best - chances[:-1],
        evaluator(states[1:]) - after_best,
        pawns[rolls, faces],
        np.array([turn.position.turn for turn in game.turns], int),
    )
