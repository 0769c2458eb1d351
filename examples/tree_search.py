"""A tree search over `States`: every move and every face, with Hard's values at the leaves.

Each level of the tree is one batch, for all games at once. `--steps` is its depth in rolls.
"""

import json
from pathlib import Path

import numpy as np
from rating import flags, leave_agent, rate

import ludo_agents
from ludo_env.batch import States


class Search:
    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.leaves = ludo_agents.load("hard")

    def expect(self, states: States, depth: int) -> np.ndarray:
        """A chance node: each seat's value before the roll is the mean over the faces."""
        if depth == 0:
            return self.leaves.values(states)
        faces = np.tile(np.arange(1, 7), len(states))
        rolled = states[np.arange(len(states)).repeat(6)].roll(faces)
        return self.decide(rolled, depth - 1)[1].reshape(-1, 6, 4).mean(axis=1)

    def decide(self, rolled: States, depth: int) -> tuple[np.ndarray, np.ndarray]:
        """A decision node: the mover's best pawn, and each seat's value after it."""
        after, rows, pawns = rolled.afterstates(distinct=True, passes=True)
        values = self.expect(after, depth)
        by_row_then_value = np.lexsort((-values[np.arange(len(rows)), rolled.turn[rows]], rows))
        best = by_row_then_value[rows.searchsorted(np.arange(len(rolled)))]
        return pawns[best], values[best]

    def moves(self, states: States) -> np.ndarray:
        """With this method, the object is an agent."""
        return self.decide(states, self.depth)[0]


def trained(out: Path) -> Search:
    return Search(**json.loads((out / "search.json").read_text(encoding="utf-8")))


if __name__ == "__main__":
    arguments = flags(__doc__, steps=1)
    if not 0 <= arguments.steps <= 2:
        raise SystemExit(
            "--steps is the depth, from 0 to 2: each roll makes the tree 12 times as wide"
        )
    (arguments.out / "search.json").write_text(
        json.dumps({"depth": arguments.steps}), encoding="utf-8"
    )
    rate(leave_agent(arguments.out), arguments.games, players=2, against="heuristic")
