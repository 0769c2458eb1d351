"""A game with its players and its save: all that the plain and the full-screen game share."""

import copy
import threading
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

import ludo_agents
from ludo_agents.catalog import as_bot
from ludo_agents.players.master import Master
from ludo_agents.players.shipped import Perfect
from ludo_agents.players.spec import GENERATIONS, Spec, recorded_name
from ludo_agents.solver.iteration import is_solved
from ludo_agents.solver.solutions import cached
from ludo_cli.session.cast import Cast
from ludo_cli.session.lineup import HUMAN, Lineup, clockwise, lasting_name
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import NoSlot, Slot
from ludo_env import AgentError, Event, Game, Position, Record, Rules
from ludo_env.batch import States
from ludo_env.bots.bot import announce, ask
from ludo_env.engine.dice import BITS, seed_key
from ludo_env.engine.rules import distinct_moves
from ludo_env.support import jit
from ludo_env.support.shell import command_line


def trust(names: Iterable[str], preferences: Preferences) -> None:
    """Note agents of code that the user has named, so that a saved game may load them."""
    for name in map(lasting_name, names):
        if Spec.parse(name).runs_code and name not in preferences.trusted:
            preferences.trusted.append(name)
            preferences.save()


def _prepare_perfect(rules: Rules, seats: Collection[int], may_solve: bool) -> None:
    """Solving takes a while, so it is done before the game and not at some move."""
    if not is_solved(rules, seats):
        raise AgentError(
            "'perfect' plays only games of two players with one or two pawns, who sit opposite"
        )
    if may_solve:
        with jit.force(compiled=True):
            ludo_agents.solve(rules, progress=True)
    if not cached(rules):
        command = command_line("ludo", "solve", "--rules", rules)
        raise AgentError(f"'perfect' needs a solved table: run  {command}")


def _up_to(record: Record, roll: int) -> Record:
    """The game as it was when a roll's die was still to be played."""
    die = record.rolls[roll][1] if roll < len(record.rolls) else record.die
    earlier = tuple(move for move in record.taken_back if move[0] <= roll)
    running = replace(record, resigned=None, forfeit=None)
    return replace(running, rolls=record.rolls[:roll], die=die, taken_back=earlier)


class Session:
    def __init__(self, game: Game, cast: Cast, slot: Slot, may_solve: bool = False) -> None:
        """`may_solve` says that the terminal is free to show the solver's progress."""
        self.game, self.cast, self.slot = game, cast, slot
        bots = {seat: name for seat, name in cast.players.items() if name != HUMAN}
        loaded = {name: as_bot(Spec.parse(name, stored=True)) for name in set(bots.values())}
        self.bots = {seat: loaded[name] for seat, name in bots.items()}
        if any(isinstance(bot, Perfect) for bot in loaded.values()):
            _prepare_perfect(game.rules, game.start.seats, may_solve)
        self.is_saved = True
        self._warning: str | None = None
        self._thinking = threading.Lock()  # a bot may still be at a move that was undone
        self._unready = [bot for bot in loaded.values() if isinstance(bot, Master)]
        self._begin()

    def _begin(self) -> None:
        self.helped = False
        self.taken_back: tuple[tuple[int, int], ...] = ()
        self.resigned: int | None = None
        bots = list(dict.fromkeys(self.bots.values()))
        for number, bot in enumerate(bots):
            bot.seed(seed_key(self.game.seed, f"bot {number} from roll {len(self.game.turns)}"))
        lineup = [bots.index(self.bots[seat]) if seat in self.bots else -1 for seat in range(4)]
        announce(enumerate(bots), np.zeros(1, np.int64), np.array([lineup]))

    @classmethod
    def new(
        cls,
        lineup: Lineup,
        preferences: Preferences,
        seed: int | None = None,
        may_solve: bool = False,
    ) -> "Session":
        lineup = replace(lineup, players=tuple(map(lasting_name, lineup.players)))
        exact = {
            seat: recorded_name(name, str(Spec.parse(name).exact))
            for seat, name in lineup.by_seat().items()
        }
        cast = Cast(exact, lineup.names_by_seat())
        session = cls(Game(lineup.rules, list(exact), seed), cast, Slot(), may_solve)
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
            for name in cast.players.values():
                # A file must not be able to run code just by naming it.
                if Spec.parse(name).runs_code and name not in preferences.trusted:
                    raise AgentError(
                        f"the saved game would run the code {name}; "
                        "to allow that, name it with --continue --level"
                    )
            session = cls(record.replay(), cast, slot, may_solve)
            on_failure.pop_all()
        session.helped, session.taken_back = record.helped, record.taken_back
        session.resigned = record.resigned
        if session.is_over:  # it was killed between its last move and its filing
            session.save()
        return session

    @classmethod
    def from_roll(
        cls, record: Record, roll: int, seats: Collection[int], preferences: Preferences
    ) -> "Session":
        """A new game that goes on from one roll of another, with people in `seats`."""
        players = tuple(HUMAN if seat in seats else own for seat, own in enumerate(record.players))
        branch = replace(_up_to(record, roll), players=players, helped=True)
        session = cls.resume(Slot(), branch, preferences)
        session.save()
        return session

    @classmethod
    def from_board(
        cls, rules: Rules, position: Position, die: int | None, preferences: Preferences
    ) -> "Session":
        """A person takes the seat to move, against the last opponent. It is never saved."""
        levels = (name for name in preferences.lineup.players if name in GENERATIONS)
        level = str(Spec.parse(next(levels, "normal")).exact)
        players = {seat: HUMAN if seat == position.turn else level for seat in position.seats}
        session = cls(Game(rules, position=position), Cast(players), NoSlot())
        if die:
            session.game.roll(die)
        return session

    def rematch(self) -> "Session":
        again = copy.copy(self)
        again.game, again.slot = Game(self.game.rules, list(self.cast.players)), Slot()
        again._begin()
        return again

    @property
    def record(self) -> Record:
        names = tuple(map(self.cast.names.get, range(4)))
        played = Record.of(self.game, self.cast.players)
        helped, taken_back, resigned = self.helped, self.taken_back, self.resigned
        return replace(played, names=names, helped=helped, taken_back=taken_back, resigned=resigned)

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
        self.helped = True
        self.save()

    def question(self, pawn: int) -> None:
        """Save a move as taken back while the tutor asks about it. To play it undoes that."""
        taken_back = (*self.taken_back, (len(self.game.turns), pawn))
        self.save(replace(self.record, helped=True, taken_back=taken_back))

    def take_back(self, pawn: int) -> None:
        """Of a move for the die that waits to be played."""
        self.taken_back += ((len(self.game.turns), pawn),)
        self.note_help()

    def undo(self) -> bool:
        """Go back to the last move that a person chose, if any. The dice to come stay the same."""
        for roll, (position, die, pawn) in reversed(list(enumerate(self.game.turns))):
            is_chosen = len(distinct_moves(self.game.rules, position, die)) > 1
            if pawn is not None and is_chosen and position.turn in self.cast.humans:
                earlier = _up_to(self.record, roll)
                self.game, self.taken_back = earlier.replay(), earlier.taken_back
                self.take_back(pawn)
                return True
        return False

    def resign(self, seat: int) -> None:
        self.resigned = seat
        self.save()

    def bot_move(self) -> int | None:
        """The pawn for a bot's roll, or for anybody's that leaves no choice."""
        game, die = self.game, self.game.die or 0
        if len(pawns := distinct_moves(game.rules, game.position, die)) < 2:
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
        warning, self._warning = self._warning, None
        return warning

    def farewell(self) -> str:
        if isinstance(self.slot, NoSlot):
            return ""
        if self.is_over:
            return "Go through the game with: ludo review" if self.is_saved else ""
        if self.is_saved and self.slot.path.exists():
            return "The game is saved. Go on with: ludo play --continue"
        return "" if self.is_saved else "The game could not be saved."
