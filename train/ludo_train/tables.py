"""The mix of rule sets, seatings and game lengths that self-play draws its games from."""

import itertools
from dataclasses import replace

import numpy as np

from ludo_env.jit import Array
from ludo_env.rules import PRESETS, Rules, checked_state
from ludo_train.settings import Settings

SHORT_GAMES = {1: 0.05, 2: 0.75, 3: 0.2}  # one pawn leaves nothing to decide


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
    lengths = {pawns: share * settings.short_share for pawns, share in SHORT_GAMES.items()}
    lengths[4] = 1 - settings.short_share

    states, weights = [], []
    for (rules, weight), players, pawns in itertools.product(rule_sets, (2, 3, 4), lengths):
        rules = replace(rules, pawns=pawns)
        states.append(checked_state(rules, rules.start(players)))
        weights.append(weight * settings.player_weights[players - 2] * lengths[pawns])
    return np.array(states, np.int64), np.array(weights) / sum(weights)
