"""The kernels of a step against bots: the learner's move, the bots' replies, and the report."""

from typing import NamedTuple

from ludo_env.arrays.observation import observe
from ludo_env.engine import core, dice
from ludo_env.engine.core import State
from ludo_env.step import stepping
from ludo_env.step.stepping import Playing, take_turn
from ludo_env.support.jit import Array, fixed_kernel, jitable

# The row of a game against bots goes on:
LINEUP = stepping.ROW_SIZE  # for each seat: the number of its bot, or NO_BOT
SEAT = LINEUP + 4  # the learner's; of two, the one that was asked last
ROW_SIZE = SEAT + 1
NO_BOT = -1
TERMINATED, TRUNCATED, ILLEGAL = range(3)  # the rows of `flags`


class Report(NamedTuple):
    """What the learner is told after a step."""

    observation: Array
    mask: Array
    legal: Array
    flags: Array
    ranking: Array
    reward: Array


@jitable
def waits_for(game: State, bot: int) -> bool:
    return game[core.LEGAL] != 0 and game[LINEUP + core.mover(game)] == bot


@fixed_kernel
def begin(rows: Array, pawns: Array, start: Array, playing: Playing) -> None:
    for index in range(len(rows)):
        stepping.begin(playing.games[rows[index]], pawns[index], start, playing)


@fixed_kernel
def play(rows: Array, pawns: Array, playing: Playing) -> int:
    """Play each game's pawn if it has one, and any forced moves of bots. Returns how many moves."""
    moved = 0
    for row in rows:
        game, pawn = playing.games[row], pawns[row]
        while pawn != core.NO_PAWN:
            take_turn(game, pawn, playing)
            legal, moved = game[core.LEGAL], moved + 1
            is_forced = not (legal & (legal - 1) or waits_for(game, NO_BOT))
            pawn = dice.first_of(legal) if is_forced else core.NO_PAWN
    return moved


@fixed_kernel
def report(rows: Array, playing: Playing, out: Report) -> int:
    """Close the step. Returns how many games ended before the learner's first decision."""
    unasked, config, flags = 0, playing.config, out.flags
    for row in rows:
        game, rewards = playing.games[row], playing.rewards[row]
        terminated, truncated = stepping.end(game, config, rewards, out.ranking[row])
        flags[TERMINATED, row], flags[TRUNCATED, row] = terminated, truncated
        flags[ILLEGAL, row] = game[stepping.OFFENDER] != core.NOBODY
        if not terminated:
            game[SEAT] = game[core.TURN]
        fresh = game[stepping.STEPS] == 0
        unasked += fresh and terminated
        out.reward[row], out.legal[row] = 0.0 if fresh else rewards[game[SEAT]], game[core.LEGAL]
        observe(game, game[SEAT], config[stepping.IDLE_MASK], out.observation[row], out.mask[row])
    return unasked
