"""The rules of Ludo. Everything else calls these functions and holds no rule of its own.

A state is a row of integers: a list when interpreted, an int64 array when compiled.
Nothing here checks its input; `Rules` and the environments do that first.
Dice defeat branch prediction, so the hot paths use `&`, `|` and products where an `if` would do.
"""

from typing import Protocol

from ludo_env.engine import switches
from ludo_env.engine.board import HOME, MARKED, YARD, by_progress, by_square, square_of
from ludo_env.engine.switches import TEAMS
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import jitable, jitable_large

# Items 0-15 are the progress of pawn `4 * seat + index`. An empty seat's pawns lie at home.
TURN = 16
SIXES = 17
WINNER = 18  # the lowest seat of the side that has won; NOBODY while the game runs
SEATED = 19  # a bit for each seat in use
RULES = 20  # the bits of the switches
PAWNS = 21  # how many pawns each player began with
# The rest is derived from the pawns by `index_seat`.
BLOCKED = 22  # squares with anyone's block
PLACES = 23  # for each seat: bit `progress + 1` for each of its pawns
OCCUPIED = 27  # for each seat: squares with a pawn of its own
STACKED = 31  # for each seat: squares with two or more
STATE_SIZE = 35

# Where a row goes on, it holds the roll that is to be played.
DIE = 35  # 0 before the roll
LEGAL = 36  # a bit for each pawn that may play it
GAME = 37  # which of the games in progress this is
ROLLED_SIZE = 38

NOBODY = -1
NO_PAWN = -1
ALL_HOME = 1 << (HOME + 1)  # the PLACES of a seat that has finished


class State(Protocol):
    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


@jitable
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
    state[BLOCKED] = stacked if state[RULES] & switches.BLOCKS else 0


@jitable_large
def index_state(state: State) -> None:
    """Derive the winner and every index of a state that was written by hand."""
    state[WINNER] = NOBODY
    for seat in range(4):
        index_seat(state, seat)
    for seat in range(3, -1, -1):
        if is_seated(state, seat) and side_is_home(state, seat):
            state[WINNER] = seat


@jitable
def copy_state(source: State, target: State) -> None:
    for item in range(STATE_SIZE):
        target[item] = source[item]


@jitable
def mover(state: State) -> int:
    """The seat to roll. The mask shows the compiler that no index from it is negative."""
    return state[TURN] & 3


@jitable
def is_seated(state: State, seat: int) -> int:
    return (state[SEATED] >> seat) & 1


@jitable
def has_neighbours_alone(state: State) -> bool:
    """Whether there are two players, who do not sit opposite each other."""
    return count_bits(state[SEATED] & 0b0101) == 1 and count_bits(state[SEATED] & 0b1010) == 1


@jitable
def partner(state: State, seat: int) -> int:
    """The seat opposite, under teams. Otherwise a seat is its own partner."""
    return seat ^ 2 if state[RULES] & TEAMS else seat


@jitable
def side(state: State, seat: int) -> int:
    """A bit for each seat that wins when this one does."""
    return (1 << seat) | (1 << partner(state, seat))


@jitable
def opponents(state: State, seat: int) -> int:
    """A bit for each seat that plays against this one."""
    return state[SEATED] & ~side(state, seat)


@jitable
def is_opponent(state: State, seat: int, other: int) -> int:
    return (opponents(state, seat) >> other) & 1


@jitable
def side_is_home(state: State, seat: int) -> bool:
    return state[PLACES + seat] | state[PLACES + partner(state, seat)] == ALL_HOME


@jitable
def both_sides_home(state: State) -> bool:
    """Whether an opponent of the winner has finished too, as cannot happen."""
    found = False
    if state[WINNER] != NOBODY:
        for seat in range(4):
            found |= is_opponent(state, state[WINNER], seat) == 1 and side_is_home(state, seat)
    return found


@jitable
def winners(state: State) -> int:
    """A bit for each seat that has won."""
    return 0 if state[WINNER] == NOBODY else side(state, state[WINNER])


@jitable
def owner(state: State, seat: int) -> int:
    """Whose pawns a seat moves: its own, and once they are home its partner's."""
    return seat ^ 2 if state[RULES] & TEAMS and state[PLACES + seat] == ALL_HOME else seat


@jitable
def moving(state: State) -> int:
    """The seat whose pawns this roll moves."""
    return owner(state, mover(state)) & 3


@jitable
def safe_squares(state: State) -> int:
    return MARKED if state[RULES] & switches.SAFE_SQUARES else 0


@jitable
def side_blocks(state: State, seat: int) -> int:
    """The squares with a block of this seat or of its partner."""
    stacks = state[STACKED + seat]
    if state[RULES] & TEAMS:
        stacks |= state[STACKED + (seat ^ 2)]
    return state[BLOCKED] & stacks


@jitable
def walls(state: State, seat: int) -> int:
    """The opponents' blocks on a seat's way, by its progress."""
    return by_progress(state[BLOCKED] ^ side_blocks(state, seat), seat)


@jitable
def prey(state: State, seat: int) -> int:
    """The squares on which a pawn of this seat would capture."""
    beside = state[OCCUPIED + ((seat + 1) & 3)] | state[OCCUPIED + ((seat + 3) & 3)]
    opposite = 0 if state[RULES] & TEAMS else state[OCCUPIED + ((seat + 2) & 3)]
    return (beside | opposite) & ~safe_squares(state)


@jitable
def clash(state: State, one: int, other: int) -> int:
    """The squares that two seats share, though no game could have brought them there."""
    if not is_opponent(state, one, other):
        return 0
    unsafe = state[OCCUPIED + one] & state[OCCUPIED + other] & ~safe_squares(state)
    return unsafe or state[BLOCKED] & state[STACKED + one] & state[STACKED + other]


@jitable
def entry_faces(state: State) -> int:
    """Bit `6 - face` for each face that brings a pawn out of the yard."""
    if state[RULES] & switches.ENTRY_ON_ANY:
        return 0b111111
    return 0b100001 if state[RULES] & switches.ENTRY_ON_ONE else 0b000001


@jitable
def brings_out(state: State, die: int) -> int:
    return (entry_faces(state) >> (6 - die)) & 1


@jitable
def most_sixes(state: State) -> int:
    """How high the count of sixes can stand."""
    return 0 if state[RULES] & switches.NO_THREE_SIXES else 2


@jitable
def landing(progress: int, die: int) -> int:
    """Where a roll takes a pawn, if it may move."""
    return 0 if progress == YARD else min(progress + die, HOME)


@jitable
def is_third_six(state: State, die: int) -> bool:
    return (die == 6) & (state[SIXES] == 2)


@jitable
def stays_in_yard(state: State, progress: int, die: int) -> bool:
    return (progress == YARD) & (brings_out(state, die) == 0)


@jitable
def overshoots(state: State, progress: int, die: int) -> bool:
    return progress > HOME - (1 if state[RULES] & switches.NO_EXACT_HOME else die)


@jitable
def is_blocked(ahead: int, progress: int, die: int) -> bool:
    """Whether the move passes or lands on one of the `walls`."""
    steps = landing(progress, die) - progress
    return (ahead >> (progress + 1)) & ((1 << steps) - 1) != 0


@jitable
def legal_pawns(state: State, die: int) -> int:
    """A bit for each pawn that may move."""
    seat = moving(state)
    ahead = walls(state, seat)
    stuck = 0
    for pawn in range(4):
        progress = state[4 * seat + pawn]
        stuck |= (stays_in_yard(state, progress, die) | overshoots(state, progress, die)) << pawn
    if ahead:
        for pawn in range(4):
            stuck |= is_blocked(ahead, state[4 * seat + pawn], die) << pawn
    return 0 if is_third_six(state, die) else stuck ^ 15


@jitable
def victims(state: State, seat: int, progress: int) -> int:
    """A bit `4 * seat + index` for each pawn that is captured by a landing at `progress`."""
    square = square_of(seat, progress) & prey(state, seat)
    captured = 0
    if square:
        for pawn in range(16):
            captured |= (square_of(pawn >> 2, state[pawn]) == square) << pawn
    return captured & ~(15 << (4 * seat))


@jitable
def next_seat(state: State, seat: int) -> int:
    """The next in use, clockwise: one step, and one more for each empty seat on the way."""
    empty = ~(state[SEATED] | state[SEATED] << 4) >> (seat + 1)
    return (seat + 1 + (empty & 1) + (empty & 3 == 3)) & 3


@jitable
def rolls_again(state: State, die: int, captures: bool, comes_home: bool) -> bool:
    """Whether this roll, with what its move does, earns another."""
    earned = captures * switches.CAPTURE_BONUS | comes_home * switches.HOME_BONUS
    six = (die == 6) & (state[SIXES] < 2) & (state[RULES] & switches.NO_SIX_BONUS == 0)
    return six | (earned & state[RULES] != 0)


@jitable
def play(state: State, die: int, pawn: int) -> int:
    """Play a roll in place, with a legal pawn or NO_PAWN. Returns the `victims`."""
    turn = mover(state)
    seat = moving(state)
    progress = captured = 0
    if pawn != NO_PAWN:
        moved = 4 * seat + (pawn & 3)
        progress = landing(state[moved], die)
        captured = victims(state, seat, progress)
        if captured:
            for victim in range(16):
                if (captured >> victim) & 1:
                    state[victim] = YARD
                    index_seat(state, victim >> 2)
        state[moved] = progress
        index_seat(state, seat)
        if progress == HOME and side_is_home(state, seat):
            state[WINNER] = min(seat, partner(state, seat))
            state[SIXES] = 0
            return captured
    again = rolls_again(state, die, captured != 0, progress == HOME)
    state[SIXES] = min(state[SIXES] + 1, most_sixes(state)) * (again & (die == 6))
    state[TURN] = turn + (next_seat(state, turn) - turn) * (1 - again)  # it stays if `again`
    return captured


@jitable
def set_die(state: State, die: int) -> None:
    """Put a roll, or 0, on a row that goes on. Nothing may move once the game is won."""
    state[DIE] = die
    state[LEGAL] = legal_pawns(state, die) if die and state[WINNER] == NOBODY else 0


@jitable
def total_progress(state: State, seat: int) -> int:
    return state[4 * seat] + state[4 * seat + 1] + state[4 * seat + 2] + state[4 * seat + 3]


@jitable
def side_progress(state: State, seat: int) -> int:
    other = partner(state, seat)
    return total_progress(state, seat) + (other != seat) * total_progress(state, other)


@jitable
def would_win(state: State, die: int) -> bool:
    """Whether a roll that has a legal move brings a side's last pawn home."""
    seat = moving(state)
    rear = min(state[4 * seat], state[4 * seat + 1], state[4 * seat + 2], state[4 * seat + 3])
    left = 4 * HOME * count_bits(side(state, seat)) - side_progress(state, seat)
    return left == HOME - rear and landing(rear, die) == HOME


@jitable
def distinct(state: State, pawns: int) -> int:
    """A mask of pawns, cut to the first of those that stand together: one for each move."""
    first = 4 * moving(state)
    places = kept = 0
    for pawn in range(4):
        place = ((pawns >> pawn) & 1) << (state[first + pawn] + 1)
        kept |= (place & ~places != 0) << pawn
        places |= place
    return kept


@jitable
def only_move(state: State, legal: int) -> bool:
    """Whether all legal pawns stand together, so that there is one possible move."""
    return count_bits(distinct(state, legal)) == 1


@jitable
def standing(state: State, seat: int) -> int:
    """What sides rank by: pawns home, then total progress."""
    home = 0
    for pawn in range(16):
        home += (state[pawn] == HOME) & (side(state, seat) >> (pawn >> 2))
    return 1024 * home + side_progress(state, seat)  # no progress outweighs a pawn at home


@jitable_large
def place_of(state: State, seat: int) -> int:
    """A seat's place, from 1. Partners share one, and so do equal players."""
    place = 1
    for other in range(4):
        if is_seated(state, other) and standing(state, other) > standing(state, seat):
            place += 1
    return place


@jitable
def first_without_roll_off(state: State) -> int:
    """Yellow, or the lowest seat."""
    return 3 if is_seated(state, 3) else next_seat(state, 3)


@jitable
def highest_rollers(faces: int) -> int:
    """A bit for each seat that stays in the roll-off. `faces` has three bits for each seat."""
    best = leaders = 0
    for seat in range(4):
        face = (faces >> (3 * seat)) & 7
        if face > best:
            best = face
            leaders = 0
        if face == best:
            leaders |= 1 << seat
    return leaders
