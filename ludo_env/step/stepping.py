"""The one step behind every environment: move, roll on to the next decision, pay, observe.

`step_games` does it in one go. Against bots, their turns come between `begin` and `end`.
A `game` is one row of integers, and `row` is its number in the batch.
"""

from typing import NamedTuple

from ludo_env.arrays.observation import observe
from ludo_env.engine import core, dice, moves
from ludo_env.engine.core import State
from ludo_env.step import rewards
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, fixed_kernel, jitable, jitable_large

# An environment's row is a game, whose DIE and LEGAL are 0 once it has terminated, and then:
STEPS = dice.GAME_SIZE  # steps taken in this game
KEY = STEPS + 1  # from which each game in this row derives its dice
DEALT = STEPS + 2  # games begun in this row
OFFENDER = STEPS + 3  # the seat that chose an illegal pawn in this step, or NOBODY
ROW_SIZE = STEPS + 4

# A start is a state, and then the first die: 0 to roll it, OPENING to choose the first player too.
OPENING = -1

# The items of `config`, which is `Options` as integers:
ILLEGAL_LOSES = 0  # 1 if an illegal pawn forfeits; 0 if the first legal one moves in its place
SKIP_FORCED = 1
REWARD = 2  # a scheme of `rewards`
MAX_STEPS = 3  # -1 for no limit
IDLE_MASK = 4

RESET = -1  # in place of a pawn

EVENT_KINDS = ("roll", "move", "capture", "captured", "homecoming", "third_six")
ROLL, MOVE, CAPTURE, CAPTURED, HOMECOMING, THIRD_SIX = range(6)


class Batch(NamedTuple):
    """What an environment keeps from step to step."""

    games: Array  # (games, ROW_SIZE)
    start: Array  # (STATE_SIZE + 1,): where a new game begins
    config: Array
    legal: Array  # (games,): a copy of each LEGAL, so that checks need not read the games


class Playing(NamedTuple):
    """The games in the middle of a step, and what that step has come to so far."""

    games: Array  # (games, ROW_SIZE or more)
    config: Array
    rewards: Array  # (games, 4), by seat
    events: Array  # (games, 4, kinds), by seat; no rows if nobody wants them


class Results(NamedTuple):
    observation: Array  # (games, ...), float32: of the seat to move
    action_mask: Array  # (games, 4), int8, by pawn
    seat: Array  # (games,): who is to move
    rewards: Array  # (games, 4), by seat
    terminated: Array  # (games,)
    truncated: Array  # (games,)
    illegal: Array  # (games,): whether the pawn was illegal
    ranking: Array  # (games, 4), by seat: places from 1 where a game has just ended, else 0
    events: Array  # (games, 4, kinds), by seat and `EVENT_KINDS`; no rows without `events=True`
    final_observation: Array  # the last of a game that has just ended; no rows without `max_steps`


@jitable_large
def _count_events(game: State, die: int, pawn: int, counts: Array) -> None:
    """Add what a roll is about to do to one game's `counts`: (4, kinds), by seat."""
    seat = game[core.TURN]
    counts[seat, THIRD_SIX] += core.is_third_six(game, die)
    if pawn != core.NO_PAWN:
        move = moves.describe(game, moves.outlook(game, core.moving(game)), die, pawn)
        counts[seat, MOVE] += 1
        counts[seat, CAPTURE] += count_bits(move.victims)
        counts[seat, HOMECOMING] += move.comes_home
        for other in range(4):
            counts[other, CAPTURED] += count_bits((move.victims >> (4 * other)) & 0b1111)


@jitable_large
def _advance(game: State, pawn: int, skip_forced: int, events: Array, row: int) -> None:
    """Play a pawn, or start from RESET, and roll on to a decision or the end."""
    is_new_game = pawn == RESET
    has_roll_to_play = not is_new_game
    die = game[core.DIE]
    while True:
        if has_roll_to_play:
            if len(events):
                _count_events(game, die, pawn, events[row])
            core.play(game, die, pawn)
            if game[core.WINNER] != core.NOBODY:
                game[core.DIE] = game[core.LEGAL] = 0
                return
        face = dice.roll(game)
        # A start may give the first die, which then takes the place of this roll.
        die = face if has_roll_to_play or die <= 0 else die
        if len(events):
            events[row, game[core.TURN], ROLL] += 1
        legal = core.legal_pawns(game, die)
        if legal:
            # A new game must ask somebody, so it never skips the winning move.
            wins_unasked = is_new_game and core.would_win(game, die)
            if not skip_forced or wins_unasked or not core.only_move(game, legal):
                game[core.DIE] = die
                game[core.LEGAL] = legal
                return
        # Nobody is asked: the move is forced, or there is none.
        has_roll_to_play = True
        pawn = dice.first_of(legal)


@jitable_large
def _restart(game: State, start: State, skip_forced: int, events: Array, row: int) -> None:
    """Deal this row's next game, and roll on to its first decision."""
    dice.deal(game, start, dice.derive(game[KEY], game[DEALT]), start[core.DIE] == OPENING)
    game[DEALT] += 1
    game[STEPS] = 0
    game[core.DIE] = start[core.DIE]
    _advance(game, RESET, skip_forced, events, row)


@jitable
def _loser(game: State, config: Array) -> int:
    """The seat that has forfeited in this step, or NOBODY."""
    return game[OFFENDER] if config[ILLEGAL_LOSES] else core.NOBODY


@jitable
def take_turn(game: State, pawn: int, playing: Playing) -> None:
    """Play a legal pawn or a forfeit, and add to the step's rewards and events."""
    _, config, reward, events = playing
    row = game[core.GAME]
    shaped = config[REWARD] == rewards.SHAPED
    if shaped:
        rewards.add_potential(game, -1.0, reward[row])
    if _loser(game, config) == core.NOBODY:
        _advance(game, pawn, config[SKIP_FORCED], events, row)
    else:
        game[core.DIE] = game[core.LEGAL] = 0
    if shaped and game[core.LEGAL]:  # a game that has terminated has no potential
        rewards.add_potential(game, 1.0, reward[row])


@jitable
def begin(game: State, pawn: int, start: State, playing: Playing) -> None:
    """Open a step with a pawn from 0 to 3, or RESET."""
    row = game[core.GAME]
    _, config, reward, events = playing
    game[OFFENDER] = core.NOBODY
    for seat in range(4):
        reward[row, seat] = 0
        for kind in range(len(EVENT_KINDS) if len(events) else 0):
            events[row, seat, kind] = 0
    if pawn == RESET:
        _restart(game, start, config[SKIP_FORCED], events, row)
        return
    if not (game[core.LEGAL] >> pawn) & 1:
        game[OFFENDER] = game[core.TURN]
        pawn = dice.first_of(game[core.LEGAL])
    game[STEPS] += 1
    take_turn(game, pawn, playing)


@jitable
def end(game: State, config: Array, reward: Array, ranking: Array) -> tuple[bool, bool]:
    """Close a step. Returns whether the game has terminated, and whether it is truncated.

    `reward` and `ranking` are this game's: (4,), by seat.
    """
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
    rows: Array, pawns: Array, autoreset: bool, batch: Batch, out: Results, final_seat: Array
) -> None:
    """Step game `rows[i]` with `pawns[i]`. The observations in `out` are flat.

    `final_seat` is (games,), or has no rows where final observations are not kept.
    """
    config = batch.config
    masks = out.action_mask
    playing = Playing(batch.games, config, out.rewards, out.events)
    for index in range(len(rows)):
        row = rows[index]
        game = batch.games[row]
        begin(game, pawns[index], batch.start, playing)
        terminated, truncated = end(game, config, out.rewards[row], out.ranking[row])
        out.terminated[row] = terminated
        out.truncated[row] = truncated
        out.illegal[row] = game[OFFENDER] != core.NOBODY
        ended = terminated or truncated
        if len(final_seat):
            final_seat[row] = game[core.TURN] if ended else core.NOBODY
            out.final_observation[row][:] = 0
            if ended:  # its mask is not kept: the last line overwrites it
                observe(game, game[core.TURN], 0, out.final_observation[row], masks[row])
        if ended and autoreset:
            # What happens before a game's first decision belongs to no step of the last one.
            no_events = out.events[:0]
            _restart(game, batch.start, config[SKIP_FORCED], no_events, row)
        out.seat[row] = game[core.TURN]
        batch.legal[row] = game[core.LEGAL]
        observe(game, game[core.TURN], config[IDLE_MASK], out.observation[row], masks[row])
