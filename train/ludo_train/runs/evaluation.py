"""Win rates while a run goes on: its player against copies of each baseline."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ludo_agents.players.agent import Agent
from ludo_agents.players.scripted import ScriptedAgent
from ludo_agents.tournament.schedule import Schedule, one_against_the_rest
from ludo_env.bots.match import Match, Starts
from ludo_env.engine.dice import seed_key
from ludo_train.learning.learner import Learner
from ludo_train.runs.agents import load_opponents
from ludo_train.runs.checkpoint import Checkpoint
from ludo_train.runs.saving import Saver
from ludo_train.settings.fields import Settings
from ludo_train.settings.setups import Setup, judged_setups
from ludo_train.workers.group import WorkerGroup


class Evaluation:
    def __init__(self, run: Checkpoint, learner: Learner, saver: Saver) -> None:
        self._run = run
        self._learner = learner
        self._saver = saver

    def keep_and_rate(self, tenths: list[int]) -> dict[int, dict[str, float]]:
        """Keep and rate the player of some tenths of the run.

        Returns its win rates by baseline, under the game with which each tenth ended.
        """
        if not tenths:
            return {}
        self._saver.keep_player(tenths)
        settings = self._run.settings
        rates = {}
        if settings.eval_games:
            # Opponents of its own, since one with memory is in the middle of other games.
            opponents = load_opponents(self._run, settings.seed)
            with self._learner.average.in_the_model():
                rates = _win_rates(self._player(), opponents, settings, self._learner.group)
        return {self._last_game_of(tenth): rates for tenth in tenths}

    def warm_up(self) -> None:
        if self._run.settings.eval_games:
            _win_rates(self._player(), (), replace(self._run.settings, eval_games=1), WorkerGroup())

    def _player(self) -> Agent:
        return self._learner.player(self._learner.evaluator())

    def _last_game_of(self, tenth: int) -> int:
        played = self._run.counters.games
        planned = self._run.settings.games
        return min(math.ceil(planned * tenth / 10), played) if planned else played


def _win_rates(
    player: Agent, opponents: Sequence[Agent], settings: Settings, group: WorkerGroup
) -> dict[str, float]:
    """Means over the setups, by each baseline's name. The workers share the games."""
    setups = judged_setups(settings)
    rates = {}
    for baseline in (ScriptedAgent("random"), ScriptedAgent("heuristic"), *opponents):
        mean = 0.0
        for setup in setups:
            games = settings.eval_games / len(setups)
            rate = _workers_rate(player, baseline, setup, games, settings.seed, group)
            mean += rate / len(setups)
        rates[baseline.name] = group.totals(mean)[0] / group.size
    return rates


def _workers_rate(
    player: Agent, baseline: Agent, setup: Setup, games: float, seed: int, group: WorkerGroup
) -> float:
    """In this worker's share of so many games. Their dice are no other purpose's."""
    rules, players = setup
    seats = rules.start(players).seats
    kinds = one_against_the_rest(0, 1, seats, rules.teams)
    share = math.ceil(games / len(kinds) / group.size)  # deals
    schedule = Schedule(kinds, seats, rules.teams, share * group.size * len(kinds), seed)
    deals = range(group.rank * share, (group.rank + 1) * share)
    piece = schedule.piece(tuple(range(len(kinds))), deals)
    starts = Starts.opening(rules, players)
    lineups = piece.lineups.clip(max=1)
    played = Match([player, baseline], starts, seed_key(seed, "log"), piece.dice, lineups).play()
    return float(piece.by_deal(played.wins)[:, 0].mean())
