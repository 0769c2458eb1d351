"""The one driver behind `arena`, `compare`, `grade` and `dataset`.

Each of those says who plays, cuts the games into pieces, and adds up what comes back. A piece's
result depends only on the piece, so it does not matter who plays it, or when.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from ludo_agents.players.agent import Agent
from ludo_agents.players.catalog import as_bot, as_judge
from ludo_agents.tournament.match import Match, Watcher
from ludo_agents.tournament.schedule import Piece
from ludo_agents.value.evaluator import Evaluator
from ludo_env.bots.bot import announce
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.rules import Players, Rules, as_rules, opening, switch_bits
from ludo_env.engine.switches import FIRST_HOUSE_BIT
from ludo_env.support.checks import integer
from ludo_env.support.threads import check_threads, in_order

MAX_GAMES = 10**12
PIECE_GAMES = 2520  # large enough that threads seldom wait for the GIL
SLOW_PIECE_GAMES = 252  # where each roll costs much: the progress bar moves, and Ctrl-C is quick

Watchers = TypeVar("Watchers", bound=Sequence[Watcher | None])


class Driver:
    def __init__(
        self, rules: Rules | str, games: int, seed: int | None, threads: int, progress: bool
    ) -> None:
        self.rules, self.games = as_rules(rules), integer(games, "games", 1, MAX_GAMES)
        self.seed, self.threads, self.progress = check_seed(seed), check_threads(threads), progress
        self.entrants: list[Agent] = []
        self.judges: list[Agent] = []

    def seat(self, players: Players | None) -> tuple[int, ...]:
        """Choose the seats, by default for two sides."""
        usual = 4 if self.rules.teams else 2
        self.seats = self.rules.start(usual if players is None else players).seats
        return self.seats

    def enter(self, agent: Any) -> Agent:
        self.entrants.append(as_bot(agent, seed_key(self.seed, f"entrant {len(self.entrants)}")))
        return self.entrants[-1]

    def appoint(self, agent: Any) -> tuple[Agent, Evaluator]:
        """A judge, and its values. It is told of every game, with all the seats."""
        judge, chances = as_judge(agent, seed_key(self.seed, "judge"))
        self.judges.append(judge)
        return judge, chances

    def luck_judge(self) -> Evaluator:
        """Whose values take the luck out. Any is fair; hard-1 is quickest, where it can play."""
        return self.appoint("hard" if switch_bits(self.rules) >> FIRST_HOUSE_BIT else "hard-1")[1]

    def play(
        self,
        pieces: Iterable[Piece],
        games: int,
        watch: Callable[[Piece], Watchers],
        purpose: str = "arena",
    ) -> Iterator[tuple[Piece, Match, Watchers]]:
        """Play pieces of so many games in all, each with the watchers that `watch` makes for it."""
        start, key = opening(self.rules, self.seats), seed_key(self.seed, purpose)

        def play(piece: Piece) -> tuple[Piece, Match, Watchers]:
            bots = [self.entrants[index] for index in piece.entrants] or self.entrants
            match, watchers = Match(bots, start, key, piece.dice, piece.lineups), watch(piece)
            everyone = np.arange(len(piece.dice), dtype=np.int64)
            announce([(0, judge) for judge in self.judges], everyone, piece.lineups.clip(max=0))
            match.play([watcher for watcher in watchers if watcher])
            return piece, match, watchers

        # One with memory would confuse the games of two pieces, which share their numbers.
        agents = self.entrants + self.judges
        shares = all(bot.thread_safe and not bot.has_memory() for bot in agents)
        with tqdm(total=games, unit=" games", disable=not self.progress, leave=False) as bar:
            for played in in_order(play, pieces, self.threads if shares else 1):
                yield played
                bar.update(len(played[0].dice))

    def about(self, games: int) -> dict[str, Any]:
        """What every result says of its games."""
        players = len(self.seats)
        return {"rules": str(self.rules), "players": players, "games": games, "seed": self.seed}
