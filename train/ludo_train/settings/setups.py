"""The rule sets, seatings and game lengths that a run plays, and those that it is judged on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ludo_env.engine.board import NEIGHBOURS
from ludo_env.engine.rules import Rules, can_play, mixes, opening, switch_bits
from ludo_env.engine.switches import FIRST_HOUSE_BIT, PLAY_SWITCHES, PRESET_PLAY_SWITCHES, PRESETS
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array
from ludo_train.settings.fields import Settings

COUNTS = (2, 3, 4)  # of players
# Short games by pawns and by players. One pawn leaves nothing to decide; two players' games
# are over soonest, so they need the most games for their share of the positions.
SHORT_PAWNS = {1: 0.04, 2: 0.82, 3: 0.14}
SHORT_PLAYERS = (8, 1, 1)


class Setup(NamedTuple):
    rules: Rules
    players: int


def _mixed_rules(settings: Settings) -> list[tuple[Rules, float]]:
    """The rule sets of a run that lists none, each with its share of the games."""
    presets = zip(PRESETS, settings.preset_weights, strict=True)
    preset_share = (1 - settings.custom_share) / sum(settings.preset_weights)
    usual = [(Rules.preset(name), weight * preset_share) for name, weight in presets]
    custom = mixes(PRESET_PLAY_SWITCHES)
    usual += [(rules, settings.custom_share / len(custom)) for rules in custom]
    found = [(rules, share * (1 - settings.house_share)) for rules, share in usual]
    if settings.house_share:
        house = mixes(PLAY_SWITCHES)
        found += [(rules, settings.house_share / len(house)) for rules in house]
    return found


def _player_shares(settings: Settings) -> Array:
    """(3,): the shares of full games with 2, 3 and 4 players."""
    if settings.players:
        weights = np.array([settings.players.count(count) for count in COUNTS], np.float64)
    else:
        weights = np.array(settings.player_weights, np.float64)
    shares: Array = weights / weights.sum()
    return shares


def _mixed_lengths(settings: Settings) -> dict[int, Array]:
    """For each number of pawns, (3,): its shares of all games, with 2, 3 and 4 players."""
    full = _player_shares(settings)
    short = full * SHORT_PLAYERS / (full @ SHORT_PLAYERS)
    lengths = {pawns: settings.short_share * share * short for pawns, share in SHORT_PAWNS.items()}
    lengths[4] = (1 - settings.short_share) * full
    return lengths


def _spread(rules: Rules, weight: float, lengths: dict[int, Array]) -> list[tuple[Setup, float]]:
    """A rule set's whole weight, shared among the setups that it allows."""
    shares = {}
    for index, players in enumerate(COUNTS):
        if can_play(rules, players):
            for pawns, by_players in lengths.items():
                shares[Setup(replace(rules, pawns=pawns), players)] = by_players[index]
    total = sum(shares.values())
    if not total:
        return []
    return [(setup, weight * share / total) for setup, share in shares.items()]


def setups(settings: Settings) -> list[tuple[Setup, float]]:
    """Each setup of self-play, with how often it is drawn."""
    found = []
    if settings.rules:
        for rules in map(Rules.parse, settings.rules):
            spread = _spread(rules, 1.0, {rules.pawns: _player_shares(settings)})
            if not spread:
                raise LudoError(f"{rules} needs four players, and player_weights leaves them out")
            found += spread
    else:
        lengths = _mixed_lengths(settings)
        for rules, weight in _mixed_rules(settings):
            found += _spread(rules, weight, lengths)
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
    counts = dict.fromkeys(settings.players or [4])  # each once, in their order
    return [Setup(Rules.preset("star"), count) for count in counts]
