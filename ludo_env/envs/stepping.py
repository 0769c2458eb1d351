"""The one step function behind every environment: move, roll on to the next decision, observe."""

from ludo_env.engine import core, dice
from ludo_env.engine.board import HOME
from ludo_env.engine.core import State
from ludo_env.envs import rewards
from ludo_env.envs.observation import observe
from ludo_env.support.jit import Array, bit_length, count_bits, kernel, shared_large

# An environment's row is a game, and then:
DIE = dice.GAME_SIZE  # 0 once the game is over
STEPS = DIE + 1
KEY = DIE + 2
DEALT = DIE + 3  # games begun in this row
ROW_SIZE = DIE + 4

# A start is a state, and then the first die: 0 to roll it, OPENING to choose the first player too.
FIRST_DIE = core.STATE_SIZE
OPENING = -1

ILLEGAL_LOSES, SKIP_FORCED, REWARD, MAX_STEPS, AUTORESET = range(5)  # items of `config`
RESET, STOP = -1, -2  # orders in place of a pawn

EVENT_KINDS = ("roll", "move", "capture", "captured", "homecoming", "third_six")
ROLL, MOVE, CAPTURE, CAPTURED, HOMECOMING, THIRD_SIX = range(6)


@shared_large
def _count_events(game: State, die: int, pawn: int, counts: Array) -> None:
    seat = game[core.TURN]
    counts[seat, THIRD_SIX] += core.is_third_six(game, die)
    if pawn != core.NO_PAWN:
        target = core.landing(game[4 * seat + pawn], die)
        captured = core.victims(game, seat, target)
        counts[seat, MOVE] += 1
        counts[seat, CAPTURE] += count_bits(captured)
        counts[seat, HOMECOMING] += target == HOME
        for other in range(4):
            counts[other, CAPTURED] += count_bits((captured >> (4 * other)) & 15)


@shared_large
def _advance(game: State, pawn: int, skip_forced: int, events: Array, row: int) -> int:
    """Play a pawn, or start from RESET, and roll on to a decision. Returns its legal pawns."""
    fresh = pawn == RESET
    plays, die = not fresh, game[DIE]
    while True:
        if plays:
            if len(events):
                _count_events(game, die, pawn, events[row])
            core.play(game, die, pawn)
            if game[core.WINNER] != core.NOBODY:
                game[DIE] = 0
                return 0
        face = dice.roll(game)
        die = face if plays or die <= 0 else die
        if len(events):
            events[row, game[core.TURN], ROLL] += 1
        legal = core.legal_pawns(game, die)
        if legal:
            # A new game must ask somebody, so it never skips the winning move.
            wins = fresh and core.would_win(game, die)
            if not skip_forced or wins or not core.only_move(game, legal):
                game[DIE] = die
                return legal
        plays, pawn = True, bit_length(legal & -legal) - 1


@shared_large
def _restart(game: State, start: State, skip_forced: int, events: Array, row: int) -> int:
    dice.deal(game, start, dice.derive(game[KEY], game[DEALT]), start[FIRST_DIE] == OPENING)
    game[DEALT] += 1
    game[STEPS] = 0
    game[DIE] = start[FIRST_DIE]
    return _advance(game, RESET, skip_forced, events, row)


@kernel
def step_games(
    rows: Array,
    pawns: Array,
    adds: bool,
    games: Array,
    legal: Array,
    start: Array,
    config: Array,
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
) -> None:
    """Step the games in `rows`. With `adds`, rewards and events add to those of earlier calls.

    The pawns are in range. `events` and `final_observation` are empty where nobody wants them.
    """
    shaped = config[REWARD] == rewards.SHAPED
    for index in range(len(rows)):
        row, pawn = rows[index], pawns[index]
        game = games[row]
        terminated[row] = truncated[row] = False
        for other in range(4):
            ranking[row, other] = 0
        if not adds:
            illegal[row] = False
            for other in range(4):
                reward[row, other] = 0
                for kind in range(len(EVENT_KINDS) if len(events) else 0):
                    events[row, other, kind] = 0

        loser, ended = core.NOBODY, pawn == STOP
        if pawn >= 0:
            if not (legal[row] >> pawn) & 1:
                illegal[row] = True
                pawn = bit_length(legal[row] & -legal[row]) - 1
                loser = game[core.TURN] if config[ILLEGAL_LOSES] else core.NOBODY
            if shaped:
                rewards.add_potential(game, -1.0, reward[row])
            if loser == core.NOBODY:
                legal[row] = _advance(game, pawn, config[SKIP_FORCED], events, row)
            else:
                legal[row] = game[DIE] = 0
            game[STEPS] += 1
            terminated[row] = legal[row] == 0
            if shaped and not terminated[row]:
                rewards.add_potential(game, 1.0, reward[row])
            ended = terminated[row] or game[STEPS] == config[MAX_STEPS]

        if ended:
            truncated[row] = not terminated[row]
            rewards.rank(game, loser, ranking[row])
            if terminated[row]:
                rewards.pay(game, config[REWARD], loser, ranking[row], reward[row])
        if len(final_observation):
            last = final_observation[row]
            last[:] = 0
            if ended:
                observe(game, game[core.TURN], game[DIE], legal[row], last, mask[row])
        if pawn == RESET or (ended and config[AUTORESET]):
            # What happens before a game's first decision belongs to no step of the last one.
            legal[row] = _restart(
                game, start, config[SKIP_FORCED], events[: len(events) * (not ended)], row
            )
        seat[row] = game[core.TURN]
        observe(game, game[core.TURN], game[DIE], legal[row], observation[row], mask[row])
