"""One agent in every form. It moves its leading pawn, and notes all that it is told and asked."""

import os
import pickle
from pathlib import Path

import numpy as np

from ludo_agents import Agent
from ludo_env.batch import States


class Notebook:
    """A list that the test and the agent's process share, as a file beside the test's home."""

    @property
    def path(self):
        return Path(os.environ["LUDO_HOME"]).with_name("notes")

    def append(self, note):
        with self.path.open("ab") as file:
            pickle.dump(note, file)

    def take(self):
        notes = []
        self.path.touch()
        with self.path.open("rb") as file:
            while file.peek(1):
                notes.append(pickle.load(file))
        self.path.unlink()
        return notes


NOTES = Notebook()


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
        if seed is not None:  # which `Agent` gives a subclass as it is made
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


class ActsAsSubclass(Acts, Ours):
    pass


class MovesAsSubclass(Moves, Ours):
    pass


class ValuesAsSubclass(Values, Ours):
    pass
