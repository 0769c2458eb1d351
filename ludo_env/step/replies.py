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
NO_BOT = -1  # a learner's seat, or an empty one
TERMINATED, TRUNCATED, ILLEGAL = range(3)  # the rows of `flags`


class Report(NamedTuple):
    """What the learner is told after a step."""

    observation: Array  # (games, items), flat: of the learner's seat
    mask: Array  # (games, 4), by pawn
    legal: Array  # (games,): the same pawns as bits, and 0 once the game has terminated
    flags: Array  # (3, games)
    ranking: Array  # (games, 4), by seat
    reward: Array  # (games,): the learner's


@jitable
def waits_for(game: State, bot: int) -> bool:
    """Whether that bot has a move to choose. NO_BOT stands for the learner."""
    return game[core.LEGAL] != 0 and game[LINEUP + core.mover(game)] == bot


@fixed_kernel
def begin(rows: Array, pawns: Array, start: Array, playing: Playing) -> None:
    """Open a step of game `rows[i]` with the learner's `pawns[i]`, or RESET."""
    for index in range(len(rows)):
        stepping.begin(playing.games[rows[index]], pawns[index], start, playing)


@fixed_kernel
def play(rows: Array, pawns: Array, playing: Playing) -> int:
    """Play each game's pawn if it has one, and any forced moves of bots. Returns how many moves.

    Unlike in `begin`, `pawns` has an item for every game of the batch: a pawn, or NO_PAWN.
    """
    moved = 0
    for row in rows:
        game = playing.games[row]
        pawn = pawns[row]
        while pawn != core.NO_PAWN:
            take_turn(game, pawn, playing)
            moved += 1
            legal = game[core.LEGAL]
            further_pawns = legal & (legal - 1)  # all but the first
            is_forced = not (further_pawns or waits_for(game, NO_BOT))
            pawn = dice.first_of(legal) if is_forced else core.NO_PAWN
    return moved


@fixed_kernel
def report(rows: Array, playing: Playing, out: Report) -> int:
    """Close the step. Returns how many games ended before the learner's first decision."""
    unasked = 0
    config = playing.config
    flags = out.flags
    for row in rows:
        game = playing.games[row]
        rewards = playing.rewards[row]
        terminated, truncated = stepping.end(game, config, rewards, out.ranking[row])
        flags[TERMINATED, row] = terminated
        flags[TRUNCATED, row] = truncated
        flags[ILLEGAL, row] = game[stepping.OFFENDER] != core.NOBODY
        if not terminated:
            game[SEAT] = game[core.TURN]
        is_new_game = game[stepping.STEPS] == 0
        unasked += is_new_game and terminated  # a sum, to spare a branch
        out.reward[row] = 0.0 if is_new_game else rewards[game[SEAT]]
        out.legal[row] = game[core.LEGAL]
        observe(game, game[SEAT], config[stepping.IDLE_MASK], out.observation[row], out.mask[row])
    return unasked
