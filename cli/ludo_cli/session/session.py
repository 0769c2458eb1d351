"""A game with its players and its save: all that the plain and the full-screen game share."""

import copy
from collections.abc import Iterable

import numpy as np

import ludo_agents
from ludo_agents.players.catalog import Perfect, newest, runs_code
from ludo_agents.solver.iteration import is_solved
from ludo_agents.solver.solutions import cached
from ludo_cli.session.lineup import HUMAN, Lineup, lasting_name, short_name
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import Slot
from ludo_env import COLORS, AgentError, Event, Game, Record, Rules
from ludo_env.engine.dice import seed_key
from ludo_env.engine.rules import distinct_moves
from ludo_env.envs.opponents import first_generation, recorded_name
from ludo_env.support import jit
from ludo_env.support.checks import harmless


def trust(names: Iterable[str], preferences: Preferences) -> None:
    """Note agents of code that the user has named, so that a saved game may load them."""
    for name in map(lasting_name, names):
        if runs_code(name) and name not in preferences.trusted:
            preferences.trusted.append(name)
            preferences.save()


def _prepare_perfect(rules: Rules, players: int, may_solve: bool) -> None:
    """Solving takes a while, so it is done before the game and not at some move."""
    if not is_solved(rules, players):
        raise AgentError("'perfect' plays only games of two players with one or two pawns")
    if may_solve:
        with jit.force(compiled=True):
            ludo_agents.solve(rules, progress=True)
    if not cached(rules):
        raise AgentError(f"'perfect' needs a solved table: run  ludo solve --rules {rules}")


class Session:
    def __init__(
        self, game: Game, players: dict[int, str], slot: Slot, may_solve: bool = False
    ) -> None:
        """`players` are named as in a record, where a bare level is of generation 1.

        `may_solve` says that the terminal is free to show the solver's progress.
        """
        self.game, self.players, self.slot = game, players, slot
        names = set(players.values()) - {HUMAN}
        loaded = {name: ludo_agents.load(first_generation(name)) for name in names}
        self.bots = {seat: loaded[name] for seat, name in players.items() if name != HUMAN}
        if any(isinstance(bot, Perfect) for bot in loaded.values()):
            _prepare_perfect(game.rules, len(players), may_solve)
        self.is_saved = True
        self._warning: str | None = None
        self._tell_bots()

    def _tell_bots(self) -> None:
        for bot in set(self.bots.values()):
            seats = np.array([seat for seat in self.bots if self.bots[seat] is bot])
            bot.on_new_games(np.zeros_like(seats), seats)

    @classmethod
    def new(
        cls,
        lineup: Lineup,
        preferences: Preferences,
        seed: int | None = None,
        may_solve: bool = False,
    ) -> "Session":
        players = {seat: lasting_name(name) for seat, name in lineup.by_seat().items()}
        exact = {seat: recorded_name(name, newest(name)) for seat, name in players.items()}
        session = cls(Game(lineup.rules, list(players), seed), exact, Slot(), may_solve)
        trust(players.values(), preferences)
        preferences.lineup = Lineup(lineup.rules, lineup.color, tuple(players.values()))
        preferences.save()
        return session

    @classmethod
    def resume(
        cls, slot: Slot, record: Record, preferences: Preferences, may_solve: bool = False
    ) -> "Session":
        players = {seat: name for seat, name in enumerate(record.players) if name is not None}
        for name in players.values():
            # A file must not be able to run code just by naming it.
            if runs_code(name) and name not in preferences.trusted:
                raise AgentError(
                    f"the saved game would run the code {name}; "
                    "to allow that, name it with --continue --level"
                )
        session = cls(record.replay(), players, slot, may_solve)
        if session.game.winner is not None:  # it was killed between its last move and its filing
            session.save()
        return session

    def rematch(self) -> "Session":
        again = copy.copy(self)
        again.game, again.slot = Game(self.game.rules, list(self.players)), Slot()
        again._tell_bots()
        return again

    @property
    def humans(self) -> list[int]:
        return [seat for seat in self.players if seat not in self.bots]

    @property
    def asks_human(self) -> bool:
        return self.game.position.turn not in self.bots

    def role(self, seat: int) -> str:
        """Who sits there: "you", "human" where several share the keyboard, or a bot's name."""
        return "you" if self.humans == [seat] else harmless(short_name(self.players[seat]))

    def title(self, seat: int) -> str:
        return f"{COLORS[seat].title()} ({self.role(seat)})"

    @property
    def verdict(self) -> str:
        """Who has won."""
        winners = self.game.winners
        return f"{' and '.join(map(self.title, winners))} win{'s' * (len(winners) == 1)}!"

    def choices(self) -> list[int]:
        """A legal pawn for each different move."""
        game = self.game
        return distinct_moves(game.rules, game.position, game.die) if game.die else []

    def bot_move(self) -> int | None:
        """Seeded by the game and the roll's number, so that a resumed game goes on the same way."""
        game = self.game
        bot = self.bots[game.position.turn]
        bot.seed(seed_key(game.seed, f"bot {len(game.turns)}"))
        return bot.choose(game.rules, [game.position], [game.die or 0])[0]

    def roll(self) -> int:
        die = self.game.roll()
        self.save()
        return die

    def move(self, pawn: int | None) -> list[Event]:
        events = self.game.move(pawn)
        self.save()
        return events

    def save(self) -> None:
        try:
            self.slot.write(Record.of(self.game, self.players), self.game.winner is not None)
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
        if self.game.winner is not None:
            return "Go through the game with: ludo review" if self.is_saved else ""
        if self.is_saved and self.slot.path.exists():
            return "The game is saved. Go on with: ludo play --continue"
        return "" if self.is_saved else "The game could not be saved."
