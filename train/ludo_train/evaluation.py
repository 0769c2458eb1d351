"""Win rates while a run goes on: its player against tables of each baseline."""

import math
from collections.abc import Sequence

import torch

from ludo_agents.players.scripted import ScriptedAgent
from ludo_agents.tournament.match import Match
from ludo_agents.tournament.schedule import Schedule, one_against_the_rest
from ludo_env.engine.dice import seed_key
from ludo_env.engine.rules import opening
from ludo_env.envs.opponents import Bot
from ludo_train.settings import Settings
from ludo_train.tables import judged_tables
from ludo_train.workers.team import Team


def win_rates(
    player: Bot, opponents: Sequence[Bot], settings: Settings, team: Team
) -> dict[str, float]:
    """Means over the tables. Workers share the games; the dice are no other purpose's."""
    tables, key, rates = judged_tables(settings), seed_key(settings.seed, "log"), {}
    for baseline in (ScriptedAgent("random"), ScriptedAgent("heuristic"), *opponents):
        total = 0.0
        for rules, players in tables:
            seats = rules.start(players).seats
            kinds = one_against_the_rest(0, 1, seats, rules.teams)
            share = math.ceil(settings.eval_games / len(tables) / len(kinds) / team.size)
            games = share * team.size * len(kinds)
            schedule = Schedule(kinds, seats, rules.teams, games, settings.seed)
            deals = range(team.rank * share, (team.rank + 1) * share)
            piece = schedule.piece(tuple(range(len(kinds))), deals)
            lineups = piece.lineups.clip(max=1)
            match = Match([player, baseline], opening(rules, players), key, piece.dice, lineups)
            match.play()
            total += piece.by_deal(match.winners)[:, 0].mean() / len(tables)
        rates[baseline.name] = team.total(torch.tensor(total)).item() / team.size
    return rates
