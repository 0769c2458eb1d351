"""The rules of Ludo. Everything else calls these functions and holds no rule of its own.

A state is a row of integers: a list when interpreted, an int64 array when compiled.
Nothing here checks its input; `Rules` and the environments do that first.
"""

from typing import Protocol

from ludo_env.engine.board import HOME, MARKED, YARD, by_progress, by_square, square_of
from ludo_env.support.jit import count_bits, shared, shared_large

# Items 0-15 are the progress of pawn `4 * seat + index`. An empty seat's pawns lie at home.
TURN = 16
SIXES = 17
WINNER = 18  # NOBODY while the game runs
SEATED = 19  # a bit for each seat in use
SWITCHES = 20
PAWNS = 21  # how many pawns each player began with
# The rest is derived from the pawns by `index_seat`.
BLOCKED = 22  # squares with anyone's block
PLACES = 23  # for each seat: bit `progress + 1` for each of its pawns
OCCUPIED = 27  # for each seat: squares with a pawn of its own
STACKED = 31  # for each seat: squares with two or more
STATE_SIZE = 35

BLOCKS, SAFE_SQUARES, CAPTURE_BONUS, HOME_BONUS, ROLL_OFF = 1, 2, 4, 8, 16
NOBODY = -1
NO_PAWN = -1
ALL_HOME = 1 << (HOME + 1)


class State(Protocol):
    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


@shared
def index_seat(state: State, seat: int) -> None:
    """Bring the derived items up to date after a seat's pawns have changed."""
    once = twice = 0
    for pawn in range(4):
        place = 1 << (state[4 * seat + pawn] + 1)
        twice |= once & place
        once |= place
    state[PLACES + seat] = once
    state[OCCUPIED + seat] = by_square(once >> 1, seat)
    state[STACKED + seat] = by_square(twice >> 1, seat)
    stacked = state[STACKED] | state[STACKED + 1] | state[STACKED + 2] | state[STACKED + 3]
    state[BLOCKED] = stacked if state[SWITCHES] & BLOCKS else 0


@shared_large
def index_state(state: State) -> None:
    """Derive the winner and every index of a state that was written by hand."""
    state[WINNER] = NOBODY
    for seat in range(4):
        index_seat(state, seat)
        if is_seated(state, seat) and state[PLACES + seat] == ALL_HOME:
            state[WINNER] = seat


@shared
def copy_state(source: State, target: State) -> None:
    for item in range(STATE_SIZE):
        target[item] = source[item]


@shared
def mover(state: State) -> int:
    """The seat to roll. The mask shows the compiler that no index from it is negative."""
    return state[TURN] & 3


@shared
def is_seated(state: State, seat: int) -> int:
    return (state[SEATED] >> seat) & 1


@shared
def safe_squares(state: State) -> int:
    return MARKED if state[SWITCHES] & SAFE_SQUARES else 0


@shared
def walls(state: State, seat: int) -> int:
    """The other colours' blocks on a seat's way, by its progress."""
    return by_progress(state[BLOCKED] & ~state[STACKED + seat], seat)


@shared
def prey(state: State, seat: int) -> int:
    """The squares on which a pawn of this seat would capture."""
    others = (
        state[OCCUPIED + ((seat + 1) & 3)]
        | state[OCCUPIED + ((seat + 2) & 3)]
        | state[OCCUPIED + ((seat + 3) & 3)]
    )
    return others & ~safe_squares(state)


@shared
def landing(progress: int, die: int) -> int:
    """Where a roll takes a pawn, if it may move."""
    return 0 if progress == YARD else progress + die


@shared
def is_third_six(state: State, die: int) -> bool:
    return (die == 6) & (state[SIXES] == 2)


@shared
def lacks_six(progress: int, die: int) -> bool:
    return (progress == YARD) & (die != 6)


@shared
def overshoots(progress: int, die: int) -> bool:
    return progress + die > HOME


@shared
def is_blocked(ahead: int, progress: int, die: int) -> bool:
    """Whether the move passes or lands on one of the `walls`."""
    steps = landing(progress, die) - progress
    return (ahead >> (progress + 1)) & ((1 << steps) - 1) != 0


@shared
def legal_pawns(state: State, die: int) -> int:
    """A bit for each pawn that may move. It uses `|` for `or`: dice defeat branch prediction."""
    seat = mover(state)
    ahead = walls(state, seat)
    stuck = 0
    for pawn in range(4):
        progress = state[4 * seat + pawn]
        stuck |= (lacks_six(progress, die) | overshoots(progress, die)) << pawn
    if ahead:
        for pawn in range(4):
            stuck |= is_blocked(ahead, state[4 * seat + pawn], die) << pawn
    return 0 if is_third_six(state, die) else stuck ^ 15


@shared
def victims(state: State, seat: int, progress: int) -> int:
    """A bit `4 * seat + index` for each pawn that is captured by a landing at `progress`."""
    square = square_of(seat, progress) & prey(state, seat)
    captured = 0
    if square:
        for pawn in range(16):
            captured |= (square_of(pawn >> 2, state[pawn]) == square) << pawn
    return captured & ~(15 << (4 * seat))


@shared
def next_seat(state: State, seat: int) -> int:
    seat = (seat + 1) & 3
    # Two empty seats are never neighbours.
    return (seat + 1 - is_seated(state, seat)) & 3


@shared
def play(state: State, die: int, pawn: int) -> int:
    """Play a roll in place, with a legal pawn or NO_PAWN. Returns the `victims`."""
    seat = mover(state)
    counts = (die == 6) & (state[SIXES] < 2)
    earned = captured = 0
    if pawn != NO_PAWN:
        moved = 4 * seat + (pawn & 3)
        progress = landing(state[moved], die)
        captured = victims(state, seat, progress)
        if captured:
            earned = CAPTURE_BONUS
            for victim in range(16):
                if (captured >> victim) & 1:
                    state[victim] = YARD
                    index_seat(state, victim >> 2)
        state[moved] = progress
        index_seat(state, seat)
        if progress == HOME:
            earned = HOME_BONUS
            if state[PLACES + seat] == ALL_HOME:
                state[WINNER] = seat
                state[SIXES] = 0
                return captured
    again = counts | (earned & state[SWITCHES] != 0)
    state[SIXES] = (state[SIXES] + 1) * counts
    state[TURN] = seat + (next_seat(state, seat) - seat) * (1 - again)
    return captured


@shared
def total_progress(state: State, seat: int) -> int:
    return state[4 * seat] + state[4 * seat + 1] + state[4 * seat + 2] + state[4 * seat + 3]


@shared
def would_win(state: State, die: int) -> bool:
    """Whether a roll that has a legal move brings the last pawn home."""
    return total_progress(state, state[TURN]) + die == 4 * HOME


@shared
def only_move(state: State, legal: int) -> bool:
    """Whether all legal pawns stand together, so that there is one possible move."""
    places = 0
    for pawn in range(4):
        places |= ((legal >> pawn) & 1) << (state[4 * state[TURN] + pawn] + 1)
    return count_bits(places) == 1


@shared
def standing(state: State, seat: int) -> int:
    """What players rank by: pawns home, then total progress."""
    home = 0
    for pawn in range(4):
        home += state[4 * seat + pawn] == HOME
    return 256 * home + total_progress(state, seat)


@shared_large
def place_of(state: State, seat: int) -> int:
    """A seat's place, from 1. Equal players share one."""
    place = 1
    for other in range(4):
        if is_seated(state, other) and standing(state, other) > standing(state, seat):
            place += 1
    return place


@shared
def first_without_roll_off(state: State) -> int:
    """Yellow, or the lowest seat."""
    return 3 if is_seated(state, 3) else next_seat(state, 3)


@shared
def highest_rollers(faces: int) -> int:
    """A bit for each seat that stays in the roll-off. `faces` has three bits for each seat."""
    best = leaders = 0
    for seat in range(4):
        face = (faces >> (3 * seat)) & 7
        if face > best:
            best, leaders = face, 0
        if face == best:
            leaders |= 1 << seat
    return leaders
