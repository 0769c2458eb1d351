"""One game with seeded dice, and the list of what happened in it."""

from dataclasses import dataclass
from typing import NamedTuple

from ludo_env.engine import core, dice, easel, moves
from ludo_env.engine.board import YARD
from ludo_env.engine.position import Position, from_state
from ludo_env.engine.rules import (
    Players,
    Rules,
    as_rules,
    check_die,
    check_move,
    checked_state,
    rules_name,
)
from ludo_env.errors import IllegalMoveError
from ludo_env.support.bits import members


@dataclass(frozen=True)
class Event:
    """One of "roll_off", "roll", "move", "capture", "homecoming" and "third_six", by `seat`.

    A move takes `pawn` from progress `origin` to `target`. In a capture, these three describe
    the captured pawn, which belongs to the seat `victim`. `owner` is the partner's seat, where the
    pawn that moves or comes home is the partner's.
    """

    kind: str
    seat: int
    die: int
    pawn: int | None = None
    origin: int | None = None
    target: int | None = None
    victim: int | None = None
    owner: int | None = None


class Turn(NamedTuple):
    """A roll that was played: the position before it, the die, and the pawn if any could move."""

    position: Position
    die: int
    pawn: int | None


def _key(seed: int) -> int:
    """The key of the first game in the first row of an environment."""
    row_key = dice.derive(dice.seed_key(seed), 0)
    return dice.derive(row_key, 0)


def _roll_off_events(key: int, seats: int) -> list[Event]:
    """The rolls by which `dice.deal` chose the first player among a mask of seats."""
    events = []
    attempt = 0
    while seats.bit_count() > 1:
        faces = dice.roll_off_faces(key, attempt, seats)  # three bits for each seat
        for seat in members(seats):
            events.append(Event("roll_off", seat, (faces >> (3 * seat)) & 0b111))
        seats = core.highest_rollers(faces)
        attempt += 1
    return events


def _move_events(state: list[int], die: int, pawn: int) -> list[Event]:
    """What a legal move is about to do: the move itself, any captures, and any homecoming."""
    seat = state[core.TURN]
    owner = core.moving(state)
    partner = None if owner == seat else owner
    move = moves.describe(state, moves.outlook(state, owner), die, pawn)
    events = [Event("move", seat, die, pawn, move.origin, move.target, owner=partner)]
    for captured in range(16):
        if (move.victims >> captured) & 1:
            victim, index = divmod(captured, 4)
            events.append(Event("capture", seat, die, index, state[captured], YARD, victim))
    if move.comes_home:
        events.append(Event("homecoming", seat, die, pawn, move.origin, move.target, owner=partner))
    return events


class Game:
    """Call `roll`, then `move`, until `winner` is set. A seed gives the dice of `ludo_v0`."""

    def __init__(
        self,
        rules: Rules | str = "classic",
        players: Players = 4,
        seed: int | None = None,
        *,
        position: Position | None = None,
    ) -> None:
        self.rules = as_rules(rules)
        self.seed = dice.check_seed(seed)
        self.events: list[Event] = []
        self.turns: list[Turn] = []
        self.die: int | None = None
        is_opening = position is None
        first = self.rules.start(players) if position is None else position
        start = checked_state(self.rules, first)
        key = _key(self.seed)
        self._game = [0] * dice.GAME_SIZE  # the row of `core`, with the dice's streams
        dice.deal(self._game, start, key, is_opening)
        self.start = self.position = from_state(self._game)
        if is_opening and self.rules.roll_off:
            self.events += _roll_off_events(key, start[core.SEATED])

    def _repr_png_(self) -> bytes:
        return easel.png([(self.position, self.rules, self.die)], [rules_name(self.rules)])

    @property
    def winner(self) -> int | None:
        return self.position.winner

    @property
    def winners(self) -> tuple[int, ...]:
        return self.position.winners

    @property
    def ranking(self) -> dict[int, int] | None:
        """Each seat's final place, best first; None while the game runs."""
        return None if self.winner is None else self.position.ranking

    @property
    def legal_moves(self) -> tuple[int, ...]:
        """The pawns that may play the die; none before the roll."""
        return () if self.die is None else members(core.legal_pawns(self._game, self.die))

    def reseed(self, seed: int | None = None) -> None:
        """Keep the position and the die, and draw the dice to come from another seed."""
        self.seed = dice.check_seed(seed)
        dice.seed_streams(self._game, _key(self.seed))
        # A record gives the dice to come as its seed's, past the rolls that it lists.
        for event in self.events:
            if event.kind == "roll":
                dice.draw(self._game, event.seat)

    def roll(self, die: int | None = None) -> int:
        """Roll for the seat whose turn it is, or take the given face."""
        if self.winner is not None:
            raise IllegalMoveError("the game is over")
        if self.die is not None:
            raise IllegalMoveError(f"the {self.die} that was rolled must be played first")
        given = None if die is None else check_die(die)
        rolled = dice.roll(self._game)  # even for a given face, so that a replay's dice go on
        self.die = given or rolled
        self.events.append(Event("roll", self.position.turn, self.die))
        return self.die

    def move(self, pawn: int | None) -> list[Event]:
        """Play the die with a pawn, or with None where none may move. Returns the new events."""
        if self.die is None:
            raise IllegalMoveError("roll first" if self.winner is None else "the game is over")
        state = self._game
        die = self.die
        moved = check_move(state, die, pawn)
        events = []
        if core.is_third_six(state, die):
            events.append(Event("third_six", self.position.turn, die))
        if moved != core.NO_PAWN:
            events += _move_events(state, die, moved)
        core.play(state, die, moved)
        self.turns.append(Turn(self.position, die, None if pawn is None else moved))
        self.position = from_state(state)
        self.die = None
        self.events += events
        return events
