"""Win rates against the baselines while a run goes on: one player against three, under star."""

import math

import numpy as np
import torch

from ludo_agents.players.scripted import HeuristicAgent, RandomAgent
from ludo_agents.players.valued import ValueAgent
from ludo_agents.tournament.match import Match
from ludo_agents.tournament.schedule import Piece
from ludo_agents.value.network import Evaluator
from ludo_env.engine.dice import seed_key
from ludo_env.engine.rules import Rules, checked_state
from ludo_train.settings import Settings
from ludo_train.workers.team import Team


def win_rates(evaluator: Evaluator, settings: Settings, team: Team) -> dict[str, float]:
    """The workers share the games. The dice are neither self-play's nor the arena's."""
    rules, player = Rules.preset("star"), ValueAgent("learner", evaluator, settings.lapses)
    start, key = np.array(checked_state(rules, rules.start())), seed_key(settings.seed, "log")
    share = math.ceil(settings.eval_games / 4 / team.size)
    piece = Piece((0, 1, 1, 1), range(team.rank * share, (team.rank + 1) * share))
    deals, lineups, places = piece.games((0, 1, 2, 3))
    rates = {}
    for baseline in (RandomAgent("random"), HeuristicAgent("heuristic")):
        match = Match([player, baseline], start, key, deals, lineups)
        match.play()
        rate = torch.tensor(np.mean(match.winners == places[:, 0]))
        rates[baseline.name] = team.total(rate).item() / team.size
    return rates
