"""What an agent's moves give away: by the solved table, or else by a stronger player's values."""

import functools
from concurrent.futures import Executor
from contextlib import closing
from typing import Any

import numpy as np

from ludo_agents.players.catalog import shipped
from ludo_agents.players.program import START_SECONDS
from ludo_agents.players.spec import Spec
from ludo_agents.players.valued import ValueAgent
from ludo_agents.reports import choices
from ludo_agents.reports.result import Result
from ludo_agents.solver.iteration import is_solved, require_solvable
from ludo_agents.solver.solutions import solve
from ludo_agents.tournament import exam
from ludo_agents.tournament.driver import MAX_GAMES, PIECE_GAMES, Conduct, Driver
from ludo_agents.tournament.entrants import Made
from ludo_agents.tournament.estimates import Mean
from ludo_agents.tournament.mistakes import COSTLIEST, KINDS, Mistakes, worst
from ludo_agents.tournament.schedule import Piece, Schedule, one_against_the_rest
from ludo_agents.tournament.standings import Account
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Moves
from ludo_env.arrays.states import States
from ludo_env.bots.match import Played
from ludo_env.engine.rules import Players, Rules
from ludo_env.errors import LudoError
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array

SURPRISE = 10  # points: even a good player blunders that much, too seldom for a few games to show
JUDGED_PIECE_GAMES = 48
SHORT_GAME = "classic,pawns=2"
EXACT_LIMITS = "Every move is measured against perfect play."
JUDGED_LIMITS = (
    "The judge is not perfect. Its errors count as the agent's, and mistakes that it shares go "
    "unseen, so the figure says little about agents as strong as Hard."
)


class _Regret:
    """What the first agent of a piece gives away, in points."""

    def __init__(self, piece: Piece, judge: Evaluator) -> None:
        self.judge, self.graded = judge, piece.lineups == 0
        self.lost = np.zeros(len(piece.dice))
        self.by_kind = np.zeros((3, len(KINDS)))  # points lost, decisions, and best moves
        self.costliest: list[dict[str, Any]] = []

    def __call__(self, states: States, pawns: Array) -> None:
        own = self.graded[states.game, states.turn] & (states.action_mask.sum(axis=1) > 1)
        states = states[own]
        found = Mistakes(states, pawns[own], Moves(self.judge, states, choices_only=True).by_pawn())
        self.lost[states.game] += found.points
        counted = found.points, found.matters, found.matters & found.are_best
        for row, amounts in enumerate(counted):
            self.by_kind[row] += np.bincount(found.kinds, amounts, len(KINDS))
        least = self.costliest[-1]["points_lost"] if len(self.costliest) == COSTLIEST else 0
        self.costliest = worst(self.costliest + found.costliest(least))

    def result(self, played: Played) -> tuple[Array, Array, list[dict[str, Any]]]:
        return self.lost, self.by_kind, self.costliest


def _perfect(rules: Rules, progress: bool = False) -> ValueAgent:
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
) -> Result:
    """Play an agent, and measure each of its moves against the best one.

    `rules` count as they are written, so "star" is the full game. The command differs there: it
    plays with two pawns unless it is told otherwise. The result's `game` says which it was.

    Two players with one or two pawns are solved: there it meets `perfect`, and the table judges.
    Elsewhere it meets `hard`, and Expert judges, without tables. `judge` names another, and
    "expert" gives that method in a solved game too.

    `points_lost` is the win chance that it gives away in a game, in per cent. `best_moves` is the
    share of best moves among the decisions where the choice mattered.

    With `decisions`, it plays no game but sits the exam: so many fixed choices from the full game
    under a preset, classic by default. The result then has `points_per_decision`.
    The last arguments are as for `arena`.
    """
    conduct = Conduct(threads, progress, workers, executor, on_fault, move_seconds, start_seconds)
    if decisions is not None:
        if judge is not None:
            raise LudoError("the exam's moves are labelled already, so it takes no judge")
        count = integer(decisions, "decisions", 1, MAX_GAMES)
        driver = Driver("classic" if rules is None else rules, count, seed, conduct)
        driver.seat(players)
        return exam.sit(driver, agent)
    driver = Driver(SHORT_GAME if rules is None else rules, games, seed, conduct)
    driver.seat(players)
    return Result(_in_games(driver, agent, judge), choices.grade)


def _in_games(driver: Driver, agent: Any, judge: Any) -> dict[str, Any]:
    rules, seats, graded = driver.rules, driver.seats, driver.enter(agent)
    if judge is None:
        judge = "perfect" if is_solved(rules, seats) else "expert"
    spec = Spec.parse(judge) if isinstance(judge, str) else None
    level = spec.level if spec and spec.lookahead is None else None
    if is_exact := level == "perfect":
        require_solvable(rules, seats)
        judge = Made(functools.partial(_perfect, rules, driver.conduct.progress))
    elif spec and level == "expert":
        judge = Made(functools.partial(shipped, spec, tables=False))
    judging, rival = driver.appoint(judge), driver.enter(judge if is_exact else "hard")
    kinds = one_against_the_rest(0, 1, seats, rules.teams)
    schedule = Schedule(kinds, seats, rules.teams, driver.games, driver.seed)
    step = driver.piece_games(PIECE_GAMES if is_exact else JUDGED_PIECE_GAMES)
    pieces = (
        piece._replace(entrants=(0, 1), lineups=piece.lineups.clip(max=1))
        for piece in schedule.pieces(step)
    )

    lost, by_kind, costliest = Mean(SURPRISE), np.zeros((3, len(KINDS))), worst([])
    account = Account()
    with closing(driver.play(pieces, schedule.games, {"regret": _Regret})) as results:
        for piece, played in results:
            by_game, kinds_here, worst_here = played.found["regret"]
            lost.add(by_game.reshape(-1, schedule.size).mean(axis=1))
            by_kind, costliest = by_kind + kinds_here, worst(costliest + worst_here)
            account.add(piece, played, 0)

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
        **account.faults(),
        "game": f"the {'full game' if rules.pawns == 4 else 'short game'}, with {each} each",
        **summary(*by_kind.sum(axis=1).tolist()),
        "points_lost": lost.value,
        "interval": lost.interval(np.inf),
        "kinds": {kind: summary(*own) for kind, own in zip(KINDS, by_kind.T.tolist(), strict=True)},
        "costliest": costliest,
        "judge": judging.name,
        "judge_player": judging.player,
        "against": rival.name,
        "against_player": rival.player,
        "limits": EXACT_LIMITS if is_exact else JUDGED_LIMITS,
    }
