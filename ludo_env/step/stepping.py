"""The one step behind every environment: move, roll on to the next decision, pay, observe.

`step_games` does it in one go. Against bots, their turns come between `begin` and `end`.
"""

from typing import NamedTuple

from ludo_env.arrays.observation import observe
from ludo_env.engine import core, dice, moves
from ludo_env.engine.core import State
from ludo_env.step import rewards
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, fixed_kernel, jitable, jitable_large

# An environment's row is a game, whose die is 0 once it has terminated, and then:
STEPS = dice.GAME_SIZE
KEY = STEPS + 1
DEALT = STEPS + 2  # games begun in this row
OFFENDER = STEPS + 3  # the seat that chose an illegal pawn in this step, or NOBODY
ROW_SIZE = STEPS + 4

# A start is a state, and then the first die: 0 to roll it, OPENING to choose the first player too.
OPENING = -1

ILLEGAL_LOSES, SKIP_FORCED, REWARD, MAX_STEPS, IDLE_MASK = range(5)  # items of `config`
RESET = -1  # in place of a pawn

EVENT_KINDS = ("roll", "move", "capture", "captured", "homecoming", "third_six")
ROLL, MOVE, CAPTURE, CAPTURED, HOMECOMING, THIRD_SIX = range(6)


class Games(NamedTuple):
    rows: Array
    start: Array
    config: Array
    legal: Array  # each row's legal pawns: apart, so that checks need not read the games


class Playing(NamedTuple):
    """The games in the middle of a step, and what that step has come to so far."""

    games: Array
    config: Array
    rewards: Array
    events: Array  # empty if nobody wants them


class Results(NamedTuple):
    observation: Array  # float32, of the seat to move
    action_mask: Array  # int8
    seat: Array  # who is to move
    rewards: Array  # by seat
    terminated: Array
    truncated: Array
    illegal: Array  # whether the pawn was illegal
    ranking: Array  # by seat: places from 1 where a game has just ended, else 0
    events: Array  # by seat and `EVENT_KINDS`: counts; empty without `events=True`
    final_observation: Array  # the last of a game that has just ended; empty without `max_steps`


@jitable_large
def _count_events(game: State, die: int, pawn: int, counts: Array) -> None:
    seat = game[core.TURN]
    counts[seat, THIRD_SIX] += core.is_third_six(game, die)
    if pawn != core.NO_PAWN:
        move = moves.describe(game, moves.outlook(game, core.moving(game)), die, pawn)
        counts[seat, MOVE] += 1
        counts[seat, CAPTURE] += count_bits(move.victims)
        counts[seat, HOMECOMING] += move.comes_home
        for other in range(4):
            counts[other, CAPTURED] += count_bits((move.victims >> (4 * other)) & 15)


@jitable_large
def _advance(game: State, pawn: int, skip_forced: int, events: Array, row: int) -> None:
    """Play a pawn, or start from RESET, and roll on to a decision or the end."""
    fresh = pawn == RESET
    plays, die = not fresh, game[core.DIE]
    while True:
        if plays:
            if len(events):
                _count_events(game, die, pawn, events[row])
            core.play(game, die, pawn)
            if game[core.WINNER] != core.NOBODY:
                game[core.DIE] = game[core.LEGAL] = 0
                return
        face = dice.roll(game)
        die = face if plays or die <= 0 else die
        if len(events):
            events[row, game[core.TURN], ROLL] += 1
        legal = core.legal_pawns(game, die)
        if legal:
            # A new game must ask somebody, so it never skips the winning move.
            wins = fresh and core.would_win(game, die)
            if not skip_forced or wins or not core.only_move(game, legal):
                game[core.DIE], game[core.LEGAL] = die, legal
                return
        plays, pawn = True, dice.first_of(legal)


@jitable_large
def _restart(game: State, start: State, skip_forced: int, events: Array, row: int) -> None:
    dice.deal(game, start, dice.derive(game[KEY], game[DEALT]), start[core.DIE] == OPENING)
    game[DEALT] += 1
    game[STEPS] = 0
    game[core.DIE] = start[core.DIE]
    _advance(game, RESET, skip_forced, events, row)


@jitable
def _loser(game: State, config: Array) -> int:
    return game[OFFENDER] if config[ILLEGAL_LOSES] else core.NOBODY


@jitable
def take_turn(game: State, pawn: int, playing: Playing) -> None:
    """Play a legal pawn or a forfeit, and add to the step's rewards and events."""
    _, config, reward, events = playing
    row, shaped = game[core.GAME], config[REWARD] == rewards.SHAPED
    if shaped:
        rewards.add_potential(game, -1.0, reward[row])
    if _loser(game, config) == core.NOBODY:
        _advance(game, pawn, config[SKIP_FORCED], events, row)
    else:
        game[core.DIE] = game[core.LEGAL] = 0
    if shaped and game[core.LEGAL]:
        rewards.add_potential(game, 1.0, reward[row])


@jitable
def begin(game: State, pawn: int, start: State, playing: Playing) -> None:
    """Open a step with a pawn from 0 to 3, or RESET."""
    row, (_, config, reward, events) = game[core.GAME], playing
    game[OFFENDER] = core.NOBODY
    for seat in range(4):
        reward[row, seat] = 0
        for kind in range(len(EVENT_KINDS) if len(events) else 0):
            events[row, seat, kind] = 0
    if pawn == RESET:
        _restart(game, start, config[SKIP_FORCED], events, row)
        return
    if not (game[core.LEGAL] >> pawn) & 1:
        game[OFFENDER], pawn = game[core.TURN], dice.first_of(game[core.LEGAL])
    game[STEPS] += 1
    take_turn(game, pawn, playing)


@jitable
def end(game: State, config: Array, reward: Array, ranking: Array) -> tuple[bool, bool]:
    """Close a step. Returns whether the game has terminated, and whether it is truncated."""
    terminated = game[core.LEGAL] == 0
    truncated = not terminated and game[STEPS] == config[MAX_STEPS]
    for seat in range(4):
        ranking[seat] = 0
    if terminated or truncated:
        rewards.rank(game, _loser(game, config), ranking)
    if terminated:
        rewards.pay(game, config[REWARD], _loser(game, config), ranking, reward)
    return terminated, truncated


@fixed_kernel
def step_games(
    rows: Array, pawns: Array, autoreset: bool, games: Games, out: Results, final_seat: Array
) -> None:
    config, masks = games.config, out.action_mask
    playing = Playing(games.rows, config, out.rewards, out.events)
    for index in range(len(rows)):
        row = rows[index]
        game = games.rows[row]
        begin(game, pawns[index], games.start, playing)
        terminated, truncated = end(game, config, out.rewards[row], out.ranking[row])
        out.terminated[row], out.truncated[row] = terminated, truncated
        out.illegal[row] = game[OFFENDER] != core.NOBODY
        ended = terminated or truncated
        if len(final_seat):
            final_seat[row] = game[core.TURN] if ended else core.NOBODY
            out.final_observation[row][:] = 0
            if ended:
                observe(game, game[core.TURN], 0, out.final_observation[row], masks[row])
        if ended and autoreset:
            # What happens before a game's first decision belongs to no step of the last one.
            _restart(game, games.start, config[SKIP_FORCED], out.events[:0], row)
        out.seat[row], games.legal[row] = game[core.TURN], game[core.LEGAL]
        observe(game, game[core.TURN], config[IDLE_MASK], out.observation[row], masks[row])
