"""Win rates while a run goes on: its player against copies of each baseline."""

import math
from collections.abc import Sequence

from ludo_agents.players.agent import Agent
from ludo_agents.players.scripted import ScriptedAgent
from ludo_agents.tournament.schedule import Schedule, one_against_the_rest
from ludo_env.bots.match import Match, Starts
from ludo_env.engine.dice import seed_key
from ludo_train.settings import Settings
from ludo_train.setups import judged_setups
from ludo_train.workers.group import WorkerGroup


def win_rates(
    player: Agent, opponents: Sequence[Agent], settings: Settings, group: WorkerGroup
) -> dict[str, float]:
    """Means over the setups. Workers share the games; the dice are no other purpose's."""
    setups, key, rates = judged_setups(settings), seed_key(settings.seed, "log"), {}
    for baseline in (ScriptedAgent("random"), ScriptedAgent("heuristic"), *opponents):
        total = 0.0
        for rules, players in setups:
            seats = rules.start(players).seats
            kinds = one_against_the_rest(0, 1, seats, rules.teams)
            share = math.ceil(settings.eval_games / len(setups) / len(kinds) / group.size)
            games = share * group.size * len(kinds)
            schedule = Schedule(kinds, seats, rules.teams, games, settings.seed)
            deals = range(group.rank * share, (group.rank + 1) * share)
            piece = schedule.piece(tuple(range(len(kinds))), deals)
            starts, lineups = Starts.opening(rules, players), piece.lineups.clip(max=1)
            match = Match([player, baseline], starts, key, piece.dice, lineups)
            total += piece.by_deal(match.play().wins)[:, 0].mean() / len(setups)
        rates[baseline.name] = group.totals(total)[0] / group.size
    return rates
