"""The kernels of a step against bots: the learner's move, the bots' replies, and the report."""

from ludo_env.engine import core, dice
from ludo_env.engine.core import State
from ludo_env.engine.rows import copy_rolled
from ludo_env.envs import stepping
from ludo_env.envs.observation import observe
from ludo_env.support.jit import Array, kernel, shared

# The row of a game against bots goes on:
LINEUP = stepping.ROW_SIZE  # for each seat: the number of its bot, or NO_BOT
SEAT = LINEUP + 4  # the learner's; of two, the one that was asked last
ROW_SIZE = SEAT + 1
NO_BOT = -1


@shared
def waits_for(game: State, bot: int) -> bool:
    return game[core.LEGAL] != 0 and game[LINEUP + core.mover(game)] == bot


@kernel
def begin(
    rows: Array,
    pawns: Array,
    start: Array,
    games: Array,
    config: Array,
    reward: Array,
    events: Array,
) -> None:
    for index in range(len(rows)):
        stepping.begin(games[rows[index]], pawns[index], start, config, reward, events)


@kernel
def gather(rows: Array, bot: int, games: Array, states: Array, noise: Array) -> int:
    """Collect the games that wait for one bot. Returns how many there are."""
    count = 0
    for row in rows:
        game = games[row]
        if waits_for(game, bot):
            copy_rolled(game, states[count])
            noise[count] = dice.noise(game)
            count += 1
    return count


@kernel
def play(
    rows: Array, pawns: Array, games: Array, config: Array, reward: Array, events: Array
) -> None:
    for index in range(len(rows)):
        stepping.take_turn(games[rows[index]], pawns[index], config, reward, events)


@kernel
def report(
    rows: Array,
    games: Array,
    config: Array,
    legal: Array,
    rewards: Array,
    observation: Array,
    mask: Array,
    flags: Array,
    ranking: Array,
    reward: Array,
) -> int:
    """Close the step. Returns how many games ended before the learner's first decision."""
    unasked = 0
    for row in rows:
        game = games[row]
        terminated, truncated = stepping.end(game, config, rewards[row], ranking[row])
        flags[0, row], flags[1, row] = terminated, truncated
        flags[2, row] = game[stepping.OFFENDER] != core.NOBODY
        if not terminated:
            game[SEAT] = game[core.TURN]
        fresh = game[stepping.STEPS] == 0
        unasked += fresh and terminated
        reward[row], legal[row] = 0.0 if fresh else rewards[row, game[SEAT]], game[core.LEGAL]
        observe(game, game[SEAT], config[stepping.IDLE_MASK], observation[row], mask[row])
    return unasked
