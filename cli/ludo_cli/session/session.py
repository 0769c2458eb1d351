"""A game with its players and its save: all that the plain and the full-screen game share."""

import copy
import threading
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from ludo_agents.catalog import as_bot
from ludo_agents.players.master import Master
from ludo_agents.players.shipped import Perfect
from ludo_agents.players.spec import Spec, recorded_name
from ludo_cli.session.bots import prepare_perfect, require_trusted, trust, usual_bot
from ludo_cli.session.cast import Cast, StandIn, helped_people
from ludo_cli.session.lineup import HUMAN, MATCH, Lineup, Matched, clockwise
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.rewinding import branch, up_to
from ludo_cli.session.saves import NoSlot, Slot
from ludo_cli.session.setup import Setup
from ludo_env import Event, Game, Record
from ludo_env.batch import States
from ludo_env.bots.bot import announce, ask
from ludo_env.engine.dice import BITS, seed_key
from ludo_env.engine.rules import distinct_moves

NO_BOT = -1  # in place of a bot's number, for a person's seat or an empty one


class Session:
    def __init__(self, game: Game, cast: Cast, slot: Slot, may_solve: bool = False) -> None:
        """`may_solve` says that the terminal is free to show the solver's progress."""
        self.game = game
        self.cast = cast
        self.slot = slot
        self.setup: Setup | None = None  # the editor's board, if the game is played on from that
        self.matched: Matched | None = None  # if its level was chosen for its people
        self._matched_seats: list[int] = []
        bot_names = cast.bots
        loaded = {name: as_bot(Spec.parse(name, stored=True)) for name in set(bot_names.values())}
        self.bots = {seat: loaded[name] for seat, name in bot_names.items()}
        if any(isinstance(bot, Perfect) for bot in loaded.values()):
            prepare_perfect(game.rules, game.start.seats, may_solve)
        self.is_saved = True
        self._warning: str | None = None
        self._thinking = threading.Lock()  # a bot may still be at a move that was undone
        self._unready = [bot for bot in loaded.values() if isinstance(bot, Master)]
        self._begin()

    def _begin(self) -> None:
        """What starts afresh with each game, a rematch too. The fields are those of `Record`."""
        self.helped_seats: set[int] = set()
        self.taken_back: tuple[tuple[int, int], ...] = ()  # a roll's index, and the pawn
        self.resigned: int | None = None  # a seat
        self._copied_rolls = 0
        self._tell_bots_of_the_game()

    def _tell_bots_of_the_game(self) -> None:
        bots = list(dict.fromkeys(self.bots.values()))  # each once, though it has several seats
        for number, bot in enumerate(bots):
            bot.seed(seed_key(self.game.seed, f"bot {number} from roll {len(self.game.turns)}"))
        numbers = [NO_BOT] * 4
        for seat, bot in self.bots.items():
            numbers[seat] = bots.index(bot)
        announce(enumerate(bots), games=np.zeros(1, np.int64), lineups=np.array([numbers]))

    @classmethod
    def new(
        cls,
        lineup: Lineup,
        preferences: Preferences,
        seed: int | None = None,
        may_solve: bool = False,
        matched: Matched | None = None,
    ) -> "Session":
        lineup = lineup.lasting
        players = {}
        for seat, given in lineup.by_seat().items():
            name = matched.level if matched and given == MATCH else given
            players[seat] = recorded_name(name, str(Spec.parse(name).exact))
        cast = Cast(players, lineup.names_by_seat())
        session = cls(Game(lineup.rules, list(players), seed), cast, Slot(), may_solve)
        session.matched = matched
        session._matched_seats = [seat for seat, name in lineup.by_seat().items() if name == MATCH]
        trust(lineup.players, preferences)
        if cast.humans:  # a game to watch is no choice of how to play
            preferences.change("lineup", lineup)
        return session

    @classmethod
    def resume(
        cls, slot: Slot, record: Record, preferences: Preferences, may_solve: bool = False
    ) -> "Session":
        cast = Cast.of(record)
        with ExitStack() as on_failure:
            on_failure.callback(slot.release)
            require_trusted(cast.bots.values(), preferences)
            session = cls(record.replay(), cast, slot, may_solve)
            on_failure.pop_all()
        session.helped_seats = helped_people(record)
        session.taken_back = record.taken_back
        session.resigned = record.resigned
        session._copied_rolls = record.copied_rolls
        if session.is_over:  # it was killed between its last move and its filing
            session.save()
        return session

    @classmethod
    def from_roll(
        cls, record: Record, roll: int, seats: Collection[int], preferences: Preferences
    ) -> "Session":
        """A new game that goes on from one roll of another, with people in `seats`."""
        session = cls.resume(Slot(), branch(record, roll, seats), preferences)
        session.save()
        return session

    @classmethod
    def from_board(cls, setup: Setup, preferences: Preferences) -> "Session":
        """A person takes the seat to move, against the last lineup's bot. It is never saved."""
        level = usual_bot(preferences.lineup.players, stored=False)
        position = setup.position()
        players = {seat: HUMAN if seat == position.turn else level for seat in position.seats}
        session = cls(Game(setup.rules, position=position), Cast(players), NoSlot())
        session.setup = setup
        if setup.die:
            session.game.roll(setup.die)
        return session

    def rematch(self, matched: Matched | None = None) -> "Session":
        """With everyone back in their seats. `matched` takes the place of this game's."""
        again = copy.copy(self)
        again.game = Game(self.game.rules, list(self.cast.players))
        again.slot = Slot()
        again.setup = None
        again.cast = Cast(dict(self.cast.players), self.cast.names)
        again.bots = {seat: self.bots[seat] for seat in again.cast.bots}
        if matched:
            again.matched = matched
            for seat in self._matched_seats:
                again.cast.players[seat] = matched.level
                again.bots[seat] = as_bot(matched.level)
        again._begin()
        return again

    @property
    def record(self) -> Record:
        all_had_help = self.helped_seats >= set(self.cast.people)
        stand_ins = sorted(self.cast.stand_ins.items())
        return replace(
            Record.of(self.game, self.cast.players),
            names=tuple(map(self.cast.names.get, range(4))),
            helped=bool(self.helped_seats),
            helped_seats=() if all_had_help else tuple(sorted(self.helped_seats)),
            taken_back=self.taken_back,
            resigned=self.resigned,
            copied_rolls=self._copied_rolls,
            stand_ins=tuple((seat, roll, player) for seat, (roll, player) in stand_ins),
        )

    @property
    def is_over(self) -> bool:
        return self.game.winner is not None or self.resigned is not None

    @property
    def person(self) -> int:
        """The seat of the person to play, or of the next. Where all are bots, the seat to move."""
        turn = self.game.position.turn
        return clockwise(turn, self.cast.humans or [turn])[0]

    @property
    def asks_human(self) -> bool:
        return self.game.position.turn not in self.bots

    def note_help(self) -> None:
        """For the person who is to move."""
        self.helped_seats.add(self.game.position.turn)
        self.save()

    def question(self, pawn: int) -> None:
        """Save a move as taken back, in case the person quits while the tutor asks about it."""
        asked = copy.copy(self)  # this one stays as it is, in case the move stands
        asked.helped_seats = {*self.helped_seats, self.game.position.turn}
        asked.taken_back = (*self.taken_back, (len(self.game.turns), pawn))
        self.save(asked.record)

    def take_back(self, pawn: int) -> None:
        """Of a move for the die that waits to be played."""
        self.taken_back += ((len(self.game.turns), pawn),)
        self.note_help()

    def undo(self) -> bool:
        """Go back to the last move that a person chose, if any. The dice to come stay the same."""
        for roll, (position, die, pawn) in reversed(list(enumerate(self.game.turns))):
            is_chosen = len(distinct_moves(self.game.rules, position, die)) > 1
            if pawn is not None and is_chosen and position.turn in self.cast.humans:
                earlier = up_to(self.record, roll)
                self.game = earlier.replay()
                self.cast = Cast.of(earlier)
                self.taken_back = earlier.taken_back
                self._copied_rolls = earlier.copied_rolls
                self.take_back(pawn)
                return True
        return False

    @property
    def can_go_on_without_one(self) -> bool:
        return len(self.cast.humans) > 1

    @property
    def can_resign(self) -> bool:
        """Not where that would end other people's game with no winner."""
        has_two_sides = len(self.cast.players) == 2 or self.game.rules.teams
        return has_two_sides or not self.can_go_on_without_one

    def leave(self, seat: int) -> None:
        """A bot takes the seat over."""
        stand_in = StandIn(len(self.game.turns), usual_bot(self.cast.bots.values(), stored=True))
        self.cast = replace(self.cast, stand_ins=self.cast.stand_ins | {seat: stand_in})
        self.bots[seat] = as_bot(stand_in.player)
        self.save()

    def resign(self, seat: int) -> None:
        self.resigned = seat
        self.save()

    def bot_move(self) -> int | None:
        """The pawn for a bot's roll, or for anybody's that leaves no choice."""
        game = self.game
        die = game.die or 0
        pawns = distinct_moves(game.rules, game.position, die)
        if len(pawns) < 2:
            return next(iter(pawns), None)
        # By the game and the roll's number, so that a resumed game goes on the same way.
        key = seed_key(seed_key(game.seed, f"bot {len(game.turns)}"), "agent")
        noise = np.random.default_rng(key).integers(BITS, size=1)
        states = States.of(game.rules, [game.position], [die])
        bot = self.bots[game.position.turn]
        with self._thinking:
            return int(ask(bot, states, noise)[0])

    @property
    def is_preparing(self) -> bool:
        """Whether the seat to move waits for `prepare`."""
        return self.bots.get(self.game.position.turn) in self._unready

    @property
    def needs_preparing(self) -> bool:
        return bool(self._unready)

    def prepare(self) -> None:
        """Compile what Master needs, or load it from the cache."""
        for master in self._unready:
            master.warm_up()
        self._unready = []

    def roll(self) -> int:
        die = self.game.roll()
        self.save()
        return die

    def move(self, pawn: int | None) -> list[Event]:
        events = self.game.move(pawn)
        self.save()
        return events

    def save(self, record: Record | None = None) -> None:
        try:
            self.slot.write(record or self.record, self.is_over)
            self.is_saved = True
        except OSError as error:
            if self.is_saved:
                self._warning = (
                    f"The game cannot be saved in {self.slot.path.parent}: "
                    f"{error.strerror}. Play goes on."
                )
            self.is_saved = False

    def take_warning(self) -> str | None:
        """What the player has not been told yet."""
        warning = self._warning
        self._warning = None
        return warning

    def farewell(self) -> str:
        if self.setup:
            return f"The board that you set up: {self.setup}"
        if self.is_over:
            return "Go through the game with: ludo review" if self.is_saved else ""
        if self.is_saved and self.slot.path.exists():
            return "The game is saved. Go on with: ludo play --continue"
        return "" if self.is_saved else "The game could not be saved."
