"""Seeded dice that are the same interpreted and compiled.

A game is a rolled state followed by four streams. Each seat rolls from its own, so games with one
key give a seat the same rolls whatever is played. The generator is SplitMix, cut to 62 bits so
that Python's and the machine's integers agree.
"""

import hashlib
import secrets

from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.engine.switches import ROLL_OFF
from ludo_env.support.bits import bit_length, count_bits
from ludo_env.support.checks import integer
from ludo_env.support.jit import jitable, jitable_large

STREAMS = core.ROLLED_SIZE  # for each seat: its generator's counter
GAME_SIZE = STREAMS + 4

MAX_SEED = 2**128 - 1
BITS = (1 << 62) - 1
STRIDE = 0x278DDE6E5FD29F05  # 2**62 over the golden ratio, made odd


def check_seed(seed: int | None) -> int:
    """The seed as an `int`, or a fresh one for None."""
    return secrets.randbits(48) if seed is None else integer(seed, "the seed", 0, MAX_SEED)


def seed_key(seed: int | None, purpose: str = "play") -> int:
    """A key for a user's seed. Purposes keep training, say, off the dice of every arena."""
    digest = hashlib.sha256(f"{purpose} {check_seed(seed)}".encode()).digest()
    return int.from_bytes(digest[:8], "little") & BITS


@jitable
def scramble(value: int) -> int:
    value = int(value)  # interpreted, a NumPy integer would overflow
    value = ((value ^ (value >> 30)) * 0x3F58476D1CE4E5B9) & BITS
    value = ((value ^ (value >> 27)) * 0x14D049BB133111EB) & BITS
    return value ^ (value >> 31)


@jitable
def derive(key: int, index: int) -> int:
    """The `index`th of the independent keys that one key gives."""
    return scramble((int(key) + (((int(index) + 1) * STRIDE) & BITS)) & BITS)


@jitable
def below(bits: int, count: int) -> int:
    """A uniform number under `count`, from 62 random bits."""
    return ((bits >> 10) * count) >> 52


@jitable
def first_of(pawns: int) -> int:
    """The lowest pawn in a mask; NO_PAWN for none."""
    return bit_length(pawns & -pawns) - 1


@jitable
def any_of(pawns: int, bits: int) -> int:
    """A uniform choice among the set bits of a mask of pawns; NO_PAWN for none."""
    skip = below(bits, count_bits(pawns))
    for dropped in range(3):  # clear the lowest bit `skip` times, without a branch
        pawns &= pawns - (dropped < skip)
    return first_of(pawns)


@jitable
def draw(game: State, seat: int) -> int:
    """The next face from a seat's stream."""
    game[STREAMS + seat] = (game[STREAMS + seat] + STRIDE) & BITS
    return 1 + below(scramble(game[STREAMS + seat]), 6)


@jitable
def roll(game: State) -> int:
    """The next roll of the seat whose turn it is."""
    return draw(game, core.mover(game))


@jitable
def noise(game: State) -> int:
    """Random bits for a bot's choice after the last roll. They say nothing of the dice to come."""
    return scramble(scramble(game[STREAMS + core.mover(game)]))


@jitable
def seed_streams(game: State, key: int) -> None:
    for seat in range(4):
        game[STREAMS + seat] = derive(key, seat)


@jitable
def roll_off_faces(key: int, attempt: int, seats: int) -> int:
    """One round of the roll-off among a mask of seats, as `core.highest_rollers` takes it."""
    faces = 0
    for seat in range(4):
        if (seats >> seat) & 1:
            bits = derive(key, 4 + 4 * attempt + seat)  # the first four keys are the streams'
            faces |= (1 + below(bits, 6)) << (3 * seat)
    return faces


@jitable_large
def deal(game: State, start: State, key: int, opening: bool) -> None:
    """Begin a game at `start`. At an opening, the rules say who rolls first."""
    core.copy_state(start, game)
    seed_streams(game, key)
    if opening and game[core.RULES] & ROLL_OFF:
        seats = game[core.SEATED]
        attempt = 0
        while count_bits(seats) > 1:
            seats = core.highest_rollers(roll_off_faces(key, attempt, seats))
            attempt += 1
        game[core.TURN] = bit_length(seats) - 1
    elif opening:
        game[core.TURN] = core.first_without_roll_off(game)
