"""The mix of rule sets, seatings and game lengths that self-play draws its games from."""

import itertools
from dataclasses import replace

import numpy as np

from ludo_env.engine.rules import PRESETS, Rules, checked_state
from ludo_env.support.jit import Array
from ludo_train.settings import Settings

# Short games by pawns and by players. One pawn leaves nothing to decide; two players' games
# are over soonest, so they need the most games for their share of the positions.
SHORT_PAWNS = {1: 0.04, 2: 0.82, 3: 0.14}
SHORT_PLAYERS = (8, 1, 1)


def openings(settings: Settings) -> tuple[Array, Array]:
    """Every opening as a row of `core`, and the chance to draw each."""
    names = ("blocks", "safe_squares", "capture_bonus", "home_bonus")
    mixes = [
        Rules(**dict(zip(names, switches, strict=True)))
        for switches in itertools.product((False, True), repeat=4)
    ]
    presets = zip(PRESETS, settings.preset_weights, strict=True)
    preset_share = (1 - settings.custom_share) / sum(settings.preset_weights)
    rule_sets = [(Rules.preset(name), weight * preset_share) for name, weight in presets]
    rule_sets += [(rules, settings.custom_share / len(mixes)) for rules in mixes]
    full = np.array(settings.player_weights) / sum(settings.player_weights)
    short = full * SHORT_PLAYERS / (full @ SHORT_PLAYERS)
    lengths = {pawns: settings.short_share * share * short for pawns, share in SHORT_PAWNS.items()}
    lengths[4] = (1 - settings.short_share) * full

    states, weights = [], []
    for (rules, weight), players, pawns in itertools.product(rule_sets, (2, 3, 4), lengths):
        rules = replace(rules, pawns=pawns)
        states.append(checked_state(rules, rules.start(players)))
        weights.append(weight * lengths[pawns][players - 2])
    return np.array(states, np.int64), np.array(weights) / sum(weights)
