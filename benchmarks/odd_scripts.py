"""Simple habits, each unlike our players. They test whether one number can describe any agent."""

from collections.abc import Callable

import numpy as np

import ludo_agents
from ludo_env.batch import States

TRACK_END = 50


class Script:
    """It moves the legal pawn with the highest score. The lowest number wins a tie."""

    def __init__(self, score: Callable[[States], np.ndarray]) -> None:
        self.score = score  # (rows, 4), by pawn

    def moves(self, states: States) -> np.ndarray:
        return np.where(states.action_mask, self.score(states), -np.inf).argmax(axis=1)


def _progress(states: States) -> np.ndarray:
    return states.pawns[np.arange(len(states)), states.owner].astype(float)


def _captures(states: States) -> np.ndarray:
    after, rows, pawns = states.afterstates()
    captured = np.zeros((len(states), 4))
    captured[rows, pawns] = ((after.pawns == -1) & (states.pawns[rows] != -1)).any(axis=(1, 2))
    return captured


def _comes_out(states: States) -> np.ndarray:
    return _progress(states) == -1


def _is_on_the_track(states: States) -> np.ndarray:
    return _progress(states) <= TRACK_END


SCRIPTS = {
    "rearmost": Script(lambda states: -_progress(states)),
    "foremost": Script(_progress),
    "last pawn": Script(lambda states: np.tile(np.arange(4.0), (len(states), 1))),
    # Captures first, then coming out, and else the leader that is still on the track.
    "hunter": Script(
        lambda states: (
            400 * _captures(states)
            + 200 * _comes_out(states)
            + 100 * _is_on_the_track(states)
            + _progress(states)
        )
    ),
    # Captures first, and else it keeps its pawns together.
    "pack": Script(lambda states: 400 * _captures(states) - _progress(states)),
}

SWIFT = ludo_agents.load("swift-1")


def _swift_or_else(script: Script, share: float) -> Script:
    """Swift, but for a share of the positions, which follow from their pawns and die."""

    def score(states: States) -> np.ndarray:
        draws = (states.pawns.sum(axis=(1, 2)) * 7919 + states.die * 104_729) % 100 / 100
        return np.where(draws[:, None] < share, script.score(states), SWIFT.move_chances(states))

    return Script(score)


SCRIPTS |= {
    "first pawn": Script(lambda states: np.zeros((len(states), 4))),
    "pacifist": Script(
        lambda states: -400 * _captures(states) + 200 * _comes_out(states) + _progress(states)
    ),
    "middle": Script(lambda states: 400 * _captures(states) - np.abs(_progress(states) - 25)),
    "half Swift, half rearmost": _swift_or_else(SCRIPTS["rearmost"], 0.5),
    "Swift, with a fifth last pawn": _swift_or_else(SCRIPTS["last pawn"], 0.2),
    "Swift as a pacifist": Script(lambda states: SWIFT.move_chances(states) - _captures(states)),
}


def _last_listed(states: States) -> np.ndarray:
    """In words, pawns that stand together are one move, listed at the lowest of their numbers."""
    progress = _progress(states)
    return (progress[:, :, None] == progress[:, None, :]).argmax(axis=2)


def _favourite(pawn: int) -> Script:
    return Script(lambda states: np.tile(np.arange(4) == pawn, (len(states), 1)))


# The exam is fitted to these two groups. The first never looks at the board.
BY_NUMBER = {
    "first pawn": SCRIPTS["first pawn"],
    "last pawn": SCRIPTS["last pawn"],
    "last listed": Script(_last_listed),
    "pawn 1": _favourite(1),
    "pawn 2": _favourite(2),
    "pawn 3": _favourite(3),
}
BY_PLACE = {name: script for name, script in SCRIPTS.items() if name not in BY_NUMBER}

# No method was tuned on these.
HELD_OUT = {
    "half Swift, half foremost": _swift_or_else(SCRIPTS["foremost"], 0.5),
    "Swift, with a third pack": _swift_or_else(SCRIPTS["pack"], 1 / 3),
    "Swift, always capturing": Script(
        lambda states: SWIFT.move_chances(states) + _captures(states)
    ),
    "Swift, slow to come out": Script(
        lambda states: SWIFT.move_chances(states) - _comes_out(states)
    ),
}

# Nor on these, which are weaker.
HELD_OUT_HABITS = {
    "out of the yard, then foremost": Script(
        lambda states: 200 * _comes_out(states) + _progress(states)
    ),
    "captures, then foremost": Script(lambda states: 400 * _captures(states) + _progress(states)),
    "nearest to square 40": Script(lambda states: -np.abs(_progress(states) - 40)),
    "rearmost that is out": Script(lambda states: -200 * _comes_out(states) - _progress(states)),
    "Swift's worst": Script(lambda states: -SWIFT.move_chances(states)),
}
