"""The rule sets, seatings and game lengths that a run plays, and those that it is judged on."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ludo_env.engine.board import NEIGHBOURS
from ludo_env.engine.rules import Rules, can_play, mixes, opening, switch_bits
from ludo_env.engine.switches import FIRST_HOUSE_BIT, PLAY_SWITCHES, PRESET_PLAY_SWITCHES, PRESETS
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array
from ludo_train.settings.fields import Settings

COUNTS = (2, 3, 4)
# Short games by pawns and by players. One pawn leaves nothing to decide; two players' games
# are over soonest, so they need the most games for their share of the positions.
SHORT_PAWNS = {1: 0.04, 2: 0.82, 3: 0.14}
SHORT_PLAYERS = (8, 1, 1)


class Setup(NamedTuple):
    rules: Rules
    players: int


def _rule_sets(settings: Settings) -> list[tuple[Rules, float]]:
    presets = zip(PRESETS, settings.preset_weights, strict=True)
    preset_share = (1 - settings.custom_share) / sum(settings.preset_weights)
    usual = [(Rules.preset(name), weight * preset_share) for name, weight in presets]
    custom = mixes(PRESET_PLAY_SWITCHES)
    usual += [(rules, settings.custom_share / len(custom)) for rules in custom]
    house = mixes(PLAY_SWITCHES) if settings.house_share else []
    return [
        *((rules, weight * (1 - settings.house_share)) for rules, weight in usual),
        *((rules, settings.house_share / len(house)) for rules in house),
    ]


def setups(settings: Settings) -> list[tuple[Setup, float]]:
    """Each setup of self-play, with how often it is drawn."""
    listed = [settings.players.count(count) for count in COUNTS]
    # Shares of the games with 2, 3 and 4 players: of full games, and of short ones.
    full = np.array(listed if settings.players else settings.player_weights, np.float64)
    full /= full.sum()
    short = full * SHORT_PLAYERS / (full @ SHORT_PLAYERS)
    lengths = {pawns: settings.short_share * share * short for pawns, share in SHORT_PAWNS.items()}
    lengths[4] = (1 - settings.short_share) * full

    found = []
    given = [(Rules.parse(text), 1.0) for text in settings.rules]
    for rules, weight in given or _rule_sets(settings):
        by_pawns = {rules.pawns: full} if settings.rules else lengths
        weights = {
            Setup(replace(rules, pawns=pawns), count): by_pawns[pawns][count - 2]
            for count, pawns in itertools.product(COUNTS, by_pawns)
            if can_play(rules, count)
        }
        # Rules that need four players keep their whole share.
        if total := sum(weights.values()):
            found += [(setup, weight * share / total) for setup, share in weights.items()]
        elif settings.rules:
            raise LudoError(f"{rules} needs four players, and player_weights leaves them out")
    return [(setup, weight) for setup, weight in found if weight]


def openings(settings: Settings) -> tuple[Array, Array]:
    """Every opening as a row of `core`, and the chance to draw each."""
    found = []
    for (rules, players), weight in setups(settings):
        # Two neighbours take the place of three, since the same part of a network judges both.
        share = settings.neighbour_share if players == 3 else 0
        found.append((opening(rules, players), weight * (1 - share)))
        if share:
            found.append((opening(rules, NEIGHBOURS[0]), weight * share))
    starts, weights = zip(*found, strict=True)
    return np.array(starts), np.array(weights) / sum(weights)


def has_house_rules(settings: Settings) -> bool:
    return any(switch_bits(setup.rules) >> FIRST_HOUSE_BIT for setup, _ in setups(settings))


def judged_setups(settings: Settings) -> list[Setup]:
    """Those that the run lists; with the usual mix, star at four players."""
    if settings.rules:
        return [setup for setup, _ in setups(settings)]
    return [Setup(Rules.preset("star"), count) for count in dict.fromkeys(settings.players or [4])]
