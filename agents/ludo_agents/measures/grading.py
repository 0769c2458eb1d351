"""What an agent's moves give away: by the solved table, or else by a stronger player's values."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.measures import exam
from ludo_agents.measures.mistakes import COSTLIEST, KINDS, Mistakes, worst
from ludo_agents.measures.standings import Account
from ludo_agents.outside.pickling import Call
from ludo_agents.outside.process import START_SECONDS
from ludo_agents.players.judge import Judge
from ludo_agents.players.spec import Spec
from ludo_agents.players.valued import ValueAgent
from ludo_agents.reports import choices
from ludo_agents.reports.result import Result
from ludo_agents.solver.iteration import is_solved, require_solvable
from ludo_agents.solver.solutions import solve
from ludo_agents.stats.intervals import Mean
from ludo_agents.tournament.driver import MAX_GAMES, PIECE_GAMES, Driver
from ludo_agents.tournament.options import Options
from ludo_agents.tournament.schedule import Piece, Schedule, one_against_the_rest
from ludo_env.arrays.states import States
from ludo_env.bots.match import Played
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import LudoError
from ludo_env.support.checks import integer
from ludo_env.support.files import PathLike
from ludo_env.support.jit import Array

SURPRISE = 10  # points: even a good player blunders that much, too seldom for a few games to show
JUDGED_PIECE_GAMES = 48
SHORT_GAME = "classic,pawns=2"
EXACT_LIMITS = "Every move is measured against perfect play."
JUDGED_LIMITS = (
    "The judge is not perfect. Its errors count as the agent's, and mistakes that it shares go "
    "unseen, so the figure says little about agents as strong as Hard."
)


class _Losses(NamedTuple):
    by_game: Array  # (games,): points
    by_kind: Array  # (3, KINDS): points, decisions that mattered, and best moves among those
    costliest: list[dict[str, Any]]


class _Regret:
    """Watches a match, and adds up what the first agent of a piece gives away."""

    def __init__(self, piece: Piece, judge: Judge) -> None:
        self._judge = judge
        self._is_graded = piece.lineups == 0  # (games, 4), by seat
        self._by_game = np.zeros(len(piece.dice))
        self._by_kind = np.zeros((3, len(KINDS)))
        self._costliest: list[dict[str, Any]] = []

    def __call__(self, states: States, pawns: Array) -> None:
        chooses = self._is_graded[states.game, states.turn] & (states.action_mask.sum(axis=1) > 1)
        states = states[chooses]
        chances = self._judge.moves(states, choices_only=True).by_pawn()
        found = Mistakes(states, pawns[chooses], chances)
        self._by_game[states.game] += found.points
        counted = found.points, found.matters, found.matters & found.are_best
        for row, amounts in enumerate(counted):
            self._by_kind[row] += np.bincount(found.kinds, amounts, len(KINDS))
        least = self._costliest[-1]["points_lost"] if len(self._costliest) == COSTLIEST else 0
        self._costliest = worst(self._costliest + found.costliest(least))

    def result(self, played: Played) -> _Losses:
        return _Losses(self._by_game, self._by_kind, self._costliest)


def _perfect(rules: Rules, progress: bool) -> ValueAgent:
    agent = ValueAgent("perfect", solve(rules, progress=progress))
    agent.shipped_as = Spec.parse("perfect")
    return agent


def grade(
    agent: Any,
    rules: Rules | str | None = None,
    games: int = 10_000,
    seed: int | None = 0,
    *,
    progress: bool = False,
    players: Players | None = None,
    judge: Any = None,
    decisions: int | None = None,
    threads: int = 1,
    on_fault: str = "raise",
    move_seconds: float | None = None,
    start_seconds: float = START_SECONDS,
    workers: int | None = None,
    executor: Executor | None = None,
    store: PathLike | None = None,
    csv: PathLike | None = None,
) -> Result:
    """Play an agent, and measure each of its moves against the best one.

    `rules` count as they are written, so "star" is the full game. The command differs there: it
    plays with two pawns unless it is told otherwise, as this does without `rules`. The result's
    `game` says which it was.

    Two players with one or two pawns are solved: there it meets `perfect`, and the table judges.
    Elsewhere it meets `hard`, and Expert judges. `judge` names another, and
    "expert" gives that method in a solved game too.

    `points_lost` is the win chance that it gives away in a game, in per cent. `best_moves` is the
    share of best moves among the decisions where the choice mattered.

    With `decisions`, it plays no game but sits the exam: so many fixed choices from the full game
    under a preset, classic by default. The result then has `points_per_decision`, and the `skill`
    that this resembles. `store` is an SQLite file in which the same call goes on, and `csv` a file
    with a row for each question. The arguments from `threads` to `executor` are as for `arena`.
    """
    options = Options(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    if decisions is None:
        if store is not None or csv is not None:
            raise LudoError("store and csv are for the exam: give a number of `decisions` too")
        with Driver(SHORT_GAME if rules is None else rules, games, seed, options) as driver:
            driver.seat(players)
            return Result(_in_games(driver, agent, judge), choices.grade)
    if judge is not None:
        raise LudoError("the exam's moves are labelled already, so it takes no judge")
    count = integer(decisions, "decisions", 1, MAX_GAMES)
    rules = "classic" if rules is None else rules
    with Driver(rules, count, seed, options, has_store=store is not None) as driver:
        driver.seat(players)
        return exam.sit(driver, agent, store, csv, has_seed=seed is not None)


def _judge(driver: Driver, given: Any) -> tuple[Any, bool]:
    """Who judges, and whether that is the solved table."""
    if given is None:
        given = "perfect" if is_solved(driver.rules, driver.seats) else "expert"
    spec = Spec.parse(given) if isinstance(given, str) else None
    if spec and spec.level == "perfect" and spec.lookahead is None:
        require_solvable(driver.rules, driver.seats)
        return Call(_perfect, driver.rules, driver.options.progress), True
    return given, False


def _pieces(driver: Driver, schedule: Schedule, is_exact: bool) -> Iterator[Piece]:
    """Entrant 1 has all the seats that are not entrant 0's."""
    sizes = driver.piece_sizes([0, 1], for_ours=PIECE_GAMES if is_exact else JUDGED_PIECE_GAMES)
    (group,) = schedule.groups
    for piece in schedule.pieces(group, sizes):
        yield piece._replace(entrants=(0, 1), lineups=piece.lineups.clip(max=1))


def _in_games(driver: Driver, agent: Any, judge: Any) -> dict[str, Any]:
    rules = driver.rules
    graded = driver.enter(agent)
    judge, is_exact = _judge(driver, judge)
    judging = driver.appoint(judge)
    rival = driver.enter(judge if is_exact else "hard")
    kinds = one_against_the_rest(0, 1, driver.seats, rules.teams)
    schedule = Schedule(kinds, driver.seats, rules.teams, driver.games, driver.seed)

    lost = Mean(SURPRISE)  # points in a game, by deal
    by_kind = np.zeros((3, len(KINDS)))
    costliest: list[dict[str, Any]] = []
    account = Account(0)
    pieces = _pieces(driver, schedule, is_exact)
    for piece, played in driver.play(pieces, schedule.games, {"regret": _Regret}):
        losses: _Losses = played.found["regret"]
        lost.add(losses.by_game.reshape(-1, schedule.size).mean(axis=1))
        by_kind += losses.by_kind
        costliest = worst(costliest + losses.costliest)
        account.add(piece, played)

    def summary(points: float, decisions: float, best: float) -> dict[str, Any]:
        return {
            "points_lost": points / schedule.games,
            "decisions": decisions / schedule.games,
            "best_moves": best / decisions if decisions else None,
        }

    each = ("one pawn", "two pawns", "three pawns", "four pawns")[rules.pawns - 1]
    return {
        "name": graded.name,
        "player": graded.player,
        **driver.about(schedule.games),
        **account.faults(graded.withdrawn),
        "game": f"the {'full game' if rules.pawns == 4 else 'short game'}, with {each} each",
        **summary(*by_kind.sum(axis=1).tolist()),
        "points_lost": lost.value,
        "interval": lost.interval(np.inf),
        "kinds": {kind: summary(*by_kind[:, KINDS.index(kind)].tolist()) for kind in KINDS},
        "costliest": costliest,
        "judge": judging.name,
        "judge_player": judging.player,
        "against": rival.name,
        "against_player": rival.player,
        "limits": EXACT_LIMITS if is_exact else JUDGED_LIMITS,
    }
