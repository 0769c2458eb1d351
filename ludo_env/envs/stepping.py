"""The one step behind every environment: move, roll on to the next decision, pay, observe.

`step_games` does it in one go. Against bots, their turns come between `begin` and `end`.
"""

from ludo_env.engine import core, dice, moves
from ludo_env.engine.core import State
from ludo_env.envs import rewards
from ludo_env.envs.observation import observe
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, kernel, shared, shared_large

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


@shared_large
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


@shared_large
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


@shared_large
def _restart(game: State, start: State, skip_forced: int, events: Array, row: int) -> None:
    dice.deal(game, start, dice.derive(game[KEY], game[DEALT]), start[core.DIE] == OPENING)
    game[DEALT] += 1
    game[STEPS] = 0
    game[core.DIE] = start[core.DIE]
    _advance(game, RESET, skip_forced, events, row)


@shared
def _loser(game: State, config: Array) -> int:
    return game[OFFENDER] if config[ILLEGAL_LOSES] else core.NOBODY


@shared
def take_turn(game: State, pawn: int, config: Array, reward: Array, events: Array) -> None:
    """Play a legal pawn or a forfeit, and add to the step's rewards and events."""
    row, shaped = game[core.GAME], config[REWARD] == rewards.SHAPED
    if shaped:
        rewards.add_potential(game, -1.0, reward[row])
    if _loser(game, config) == core.NOBODY:
        _advance(game, pawn, config[SKIP_FORCED], events, row)
    else:
        game[core.DIE] = game[core.LEGAL] = 0
    if shaped and game[core.LEGAL]:
        rewards.add_potential(game, 1.0, reward[row])


@shared
def begin(
    game: State, pawn: int, start: State, config: Array, reward: Array, events: Array
) -> None:
    """Open a step with a pawn from 0 to 3, or RESET. `events` is empty if nobody wants them."""
    row = game[core.GAME]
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
    take_turn(game, pawn, config, reward, events)


@shared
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


@kernel
def step_games(
    rows: Array,
    pawns: Array,
    autoreset: bool,
    games: Array,
    start: Array,
    config: Array,
    legal: Array,
    observation: Array,
    mask: Array,
    seat: Array,
    reward: Array,
    terminated: Array,
    truncated: Array,
    illegal: Array,
    ranking: Array,
    events: Array,
    final_observation: Array,
    final_seat: Array,
) -> None:
    """Step the games in `rows`. The two final arrays are empty where nobody wants them."""
    for index in range(len(rows)):
        row = rows[index]
        game = games[row]
        begin(game, pawns[index], start, config, reward, events)
        terminated[row], truncated[row] = end(game, config, reward[row], ranking[row])
        illegal[row] = game[OFFENDER] != core.NOBODY
        ended = terminated[row] or truncated[row]
        if len(final_seat):
            final_seat[row] = game[core.TURN] if ended else core.NOBODY
            final_observation[row][:] = 0
            if ended:
                observe(game, game[core.TURN], 0, final_observation[row], mask[row])
        if ended and autoreset:
            # What happens before a game's first decision belongs to no step of the last one.
            _restart(game, start, config[SKIP_FORCED], events[:0], row)
        seat[row], legal[row] = game[core.TURN], game[core.LEGAL]
        observe(game, game[core.TURN], config[IDLE_MASK], observation[row], mask[row])
