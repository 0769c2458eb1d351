"""The one driver behind `arena`, `compare`, `grade`, `rollout` and `dataset`.

Each of those says who plays, cuts the games into *pieces*, and adds up what comes back. A piece is
some games among one group of entrants, all played at once. Its result depends only on the piece,
so it does not matter who plays it, or when.
"""

import functools
import secrets
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from typing import Any, TypeAlias

from ludo_agents.catalog import as_judge
from ludo_agents.outside.messages import Messages
from ludo_agents.players.agent import Agent
from ludo_agents.players.master import Master
from ludo_agents.tournament import remote
from ludo_agents.tournament.entrants import Entrant
from ludo_agents.tournament.interview import Answers, Interview, questions_from
from ludo_agents.tournament.loading import Loader
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.playing import JUDGE, Job, Roster, play_piece
from ludo_agents.tournament.schedule import Piece, PieceSizes
from ludo_agents.tournament.watchers import WatcherMaker
from ludo_agents.tournament.workers import Workers
from ludo_env.arrays.states import States
from ludo_env.bots.match import Played, Starts
from ludo_env.engine.board import COLORS, NEIGHBOURS
from ludo_env.engine.dice import check_seed, seed_key
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Players, Rules, as_rules, running, switch_bits
from ludo_env.engine.switches import FIRST_HOUSE_BIT
from ludo_env.errors import LudoError
from ludo_env.support import threads
from ludo_env.support.checks import integer
from ludo_env.support.progress import bar

Results: TypeAlias = Generator[tuple[Piece, Played], None, None]

MAX_GAMES = 10**12
# The most games in a piece.
PIECE_GAMES = 2520  # large enough that threads seldom wait for the GIL
OUTSIDERS_PIECE_GAMES = 1024
SLOW_PIECE_GAMES = 252  # where each roll costs much: the progress bar moves, and Ctrl-C is quick
MASTERS_PIECE_GAMES = 4  # each of its games takes seconds
CHATS_PIECE_GAMES = 64
AHEAD = 512  # pieces that a user's executor is given at once, since its size is unknown


def start_details(seats: Sequence[int], position: Position | str | None) -> dict[str, Any]:
    """What a result says of a start or a seating that its number of players does not imply."""
    if position:
        return {"position": str(position)}
    return {"colors": [COLORS[seat] for seat in seats]} if tuple(seats) in NEIGHBOURS else {}


def _most_games(agent: Agent) -> int:
    if isinstance(agent, Master):
        return MASTERS_PIECE_GAMES
    if agent.is_chat:
        return CHATS_PIECE_GAMES
    if agent.slow:
        return SLOW_PIECE_GAMES
    return PIECE_GAMES if agent.is_ours else OUTSIDERS_PIECE_GAMES


class Driver(ExitStack):
    """Use it in a `with` statement, which ends every process. Seat the games, enter, then play."""

    def __init__(
        self,
        rules: Rules | str,
        games: int,
        seed: int | None,
        options: Options,
        has_store: bool = False,
    ) -> None:
        super().__init__()
        self.rules = as_rules(rules)
        self.games = integer(games, "games", 1, MAX_GAMES)
        self.seed = check_seed(seed)
        self.options = options
        self.position: Position | None = None  # from which the games go on, if not the opening
        self.roster = Roster()
        self._has_store = has_store
        self._loader = Loader(options, has_store)
        self.callback(self.roster.close)

    def seat(self, players: Players | None) -> tuple[int, ...]:
        """Choose the seats, by default for two sides."""
        usual = 4 if self.rules.teams else 2
        self.seats = self.rules.start(usual if players is None else players).seats
        self.starts = Starts.opening(self.rules, self.seats)
        return self.seats

    def begin_at(self, position: Position | str) -> Position:
        """In place of `seat`: every game goes on from here."""
        self.position = running(self.rules, position)
        self.seats = self.position.seats
        self.starts = Starts.of(States.of(self.rules, [self.position]))
        return self.position

    @property
    def entrants(self) -> dict[int, Entrant]:
        """By number, which counts from 0 unless a store has given others. A judge is `JUDGE`."""
        return self.roster.entrants

    def enter(
        self, agent: Any, messages_for: Callable[[str], Messages] = lambda name: Messages()
    ) -> Entrant:
        entrant = self._loader.entrant(agent, messages_for)
        self.entrants[len(self.entrants.keys() - {JUDGE})] = entrant
        self.roster.make_room_for(entrant)
        return entrant

    def appoint(self, agent: Any) -> Entrant:
        """The judge, whose values the watchers get."""
        self.entrants[JUDGE] = self._loader.judge(agent)
        as_judge(self.entrants[JUDGE].agent)  # which refuses one without values
        return self.entrants[JUDGE]

    def appoint_for_luck(self, judge: Any = None) -> Entrant:
        """Any judge takes the luck out fairly. hard-1 is the quicker Hard, where it can play."""
        has_house_rules = switch_bits(self.rules) >> FIRST_HOUSE_BIT
        usual = "hard" if has_house_rules else "hard-1"
        entrant = self.appoint(usual if judge is None else judge)
        as_judge(entrant.agent).require_quick_values()
        return entrant

    @functools.cached_property
    def _interview(self) -> Interview:
        questions = questions_from(self.starts, self.seats)
        return Interview(questions, self.options.counts_faults, self._has_store)

    def introduce(self, entrant: Entrant, known: Answers | None = None) -> None:
        """Ask it the fixed questions, if a store or the counting of faults needs that."""
        agent = entrant.agent
        is_in_doubt = self.options.counts_faults and not agent.is_ours
        is_to_be_stored = self._has_store and not agent.shipped_as  # a name says who those are
        if entrant.answers is None and (is_in_doubt or is_to_be_stored):
            self.roster.make_room_for(entrant)
            entrant.introduce(self._interview, known)

    def piece_sizes(self, numbers: Iterable[int], for_ours: PieceSizes | int) -> PieceSizes:
        """For the games between some entrants.

        Where one is not ours, pieces grow from one deal in a fixed way, since its speed is unknown
        and its moves may depend on the cuts. Ours move alike in any piece, so the caller chooses.
        """
        playing = {*numbers, JUDGE} & self.entrants.keys()
        agents = [self.entrants[number].agent for number in playing]
        most = min(map(_most_games, agents))
        if any(agent.is_chat for agent in agents):
            return PieceSizes(most, most)  # a model answers many prompts nearly as soon as one
        if not all(agent.is_ours for agent in agents):
            return PieceSizes(first_games=1, most_games=most)  # the first is rounded up to a deal
        wanted = PieceSizes(for_ours, for_ours) if isinstance(for_ours, int) else for_ours
        return PieceSizes(wanted.first_games, min(wanted.most_games, most))

    def play(
        self,
        pieces: Iterable[Piece],
        games: int,
        watchers: Mapping[str, WatcherMaker],
        purpose: str = "arena",
        unit: str = " games",
    ) -> Iterator[tuple[Piece, Played]]:
        """Introduce the entrants, and then `run` the usual `job`."""
        for number, entrant in self.entrants.items():
            if number != JUDGE:
                self.introduce(entrant)
        yield from self.run(self.job(watchers, purpose), pieces, games, unit)

    def job(self, watchers: Mapping[str, WatcherMaker], purpose: str) -> Job:
        """Each `purpose` has dice of its own."""
        was_anyone_asked = any(entrant.answers for entrant in self.entrants.values())
        return Job(
            starts=self.starts,
            dice_key=seed_key(self.seed, purpose),
            seed=self.seed,
            on_fault=self.options.on_fault,
            watchers=watchers,
            interview=self._interview if was_anyone_asked else None,
        )

    def run(
        self, job: Job, pieces: Iterable[Piece], games: int, unit: str
    ) -> Iterator[tuple[Piece, Played]]:
        """Play pieces of so many games in all, and give them back in their order."""
        with bar(self.options.progress, total=games, unit=unit) as shown:
            results = (self._remotely if self.options.is_remote else self._here)(job, pieces)
            for piece, played in self.enter_context(closing(results)):
                for number in piece.entrants:
                    self.entrants[number].require_same_files()
                yield piece, played
                shown.update(len(piece.dice))

    def _here(self, job: Job, pieces: Iterable[Piece]) -> Results:
        play = functools.partial(play_piece, job, self.roster)
        agents = [entrant.agent for entrant in self.entrants.values()]
        if self.options.threads == 1 or not all(a.is_ours and a.thread_safe for a in agents):
            return ((piece, play(piece)) for piece in pieces)
        submit = functools.partial(threads.submit, play)
        return threads.in_order(submit, pieces, self.options.threads)

    def _remotely(self, job: Job, pieces: Iterable[Piece]) -> Results:
        packed = {number: entrant.packed() for number, entrant in self.entrants.items()}
        workers = self.options.workers or 0
        executor = self.options.executor or self.enter_context(Workers(workers))
        tournament = secrets.token_hex(8)
        self.callback(remote.dismiss, tournament)

        def submit(piece: Piece) -> Future[remote.Delivery]:
            needed = {number: packed[number] for number in {*piece.entrants, JUDGE} & packed.keys()}
            return executor.submit(remote.play_remotely, tournament, job, needed, piece)

        with closing(threads.in_order(submit, pieces, 4 * workers or AHEAD)) as deliveries:
            for piece, (outcome, messages) in deliveries:
                for number, text in messages.items():
                    self.entrants[number].messages.add(text)
                if isinstance(outcome, LudoError):
                    raise outcome
                yield piece, outcome

    def about(self, games: int) -> dict[str, Any]:
        """What every result says of its games."""
        return {
            "rules": str(self.rules),
            "players": len(self.seats),
            "games": games,
            "seed": self.seed,
            **start_details(self.seats, self.position),
        }
