"""One agent in every form. It moves its leading pawn, and notes all that it is told and asked."""

import numpy as np

from helpers import NOTES
from ludo_agents import Agent
from ludo_env.batch import States


def leader(states):
    own = states.pawns[np.arange(len(states)), states.owner]
    return np.where(states.action_mask, own, -2).argmax(axis=1)


def function(seen):
    states = States.from_observations(seen)
    NOTES.append(
        ("asked", states, np.atleast_1d(seen.get("game")), np.atleast_1d(seen.get("seat")))
    )
    return leader(states) if np.ndim(seen["action_mask"]) == 2 else leader(states)[0]


class Notes:
    name = "leader"

    def seed(self, seed):
        NOTES.append(("seeded", seed))

    def on_new_games(self, games, seats):
        NOTES.append(("told", games, seats))


class Acts(Notes):
    def act(self, seen):
        return function(seen)


class Moves(Notes):
    def moves(self, states):
        NOTES.append(("asked", states, states.game, states.turn))
        return leader(states)


class Values(Notes):
    def values(self, states):
        NOTES.append(("valued", states.game))
        return ((states.pawns + 1) ** 2).sum(axis=2) / (4 * 58**2)


class Ours(Agent):
    def __init__(self):
        super().__init__("leader")
        del NOTES[-1]  # the seed of None that it was just given


class ActsAsSubclass(Acts, Ours):
    pass


class MovesAsSubclass(Moves, Ours):
    pass


class ValuesAsSubclass(Values, Ours):
    pass
