"""A recipe's player: that of its last stage, or several stages' networks joined as parts."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ludo_agents.players.lapses import Lapses
from ludo_agents.players.trained import Weights
from ludo_agents.value.parts import Condition, both, games_by_part, joined, split
from ludo_env.errors import LudoError
from ludo_env.support.jit import Array
from ludo_train.learning.reshaping import widths
from ludo_train.runs.beginning import read_init
from ludo_train.runs.checkpoint import Checkpoint
from ludo_train.settings.recipe import Recipe


def player_of(recipe: Recipe, runs: Mapping[str, Checkpoint]) -> Weights:
    """`runs` has every stage, by its name."""
    if not recipe.parts:
        return runs[recipe.player_stages[-1]].player
    players = {name: runs[name].player for name in recipe.parts}
    conditions = list(recipe.parts.values())
    if recipe.leaves_games_to_init:
        players["the recipe's init"] = read_init(recipe.shared["init"])
        conditions.append({})
    _require_alike(players)
    return _joined(list(players.values()), conditions)


def _architecture(player: Weights) -> str:
    design = player.design
    tensors = split(player.tensors, design.parts)[0]
    seat_layers = list(widths(tensors, "seat"))
    table_layers = list(widths(tensors, "table")[:-1])
    inputs = f"{design.encoder.name}-{design.encoder.version}"
    if "seat.0.weight" in tensors:
        inputs += f" with {tensors['seat.0.weight'].shape[1]} inputs"
    opponents = ", and opponents" if design.best_response else ""
    return f"seat_layers {seat_layers}, table_layers {table_layers}, encoder {inputs}{opponents}"


def _require_alike(players: Mapping[str, Weights]) -> None:
    first = next(iter(players))
    for name, player in players.items():
        if player.design.model is not None:
            raise LudoError("[parts] joins our networks, so it takes no model of your own")
        if _architecture(player) != _architecture(players[first]):
            raise LudoError(
                f"the stages under [parts] must be alike, but {first} has "
                f"{_architecture(players[first])}; and {name} has {_architecture(player)}"
            )


def _joined(players: list[Weights], conditions: list[Condition]) -> Weights:
    """A player that has parts itself brings those that the games of its condition need."""
    networks: list[dict[str, Array]] = []
    narrowed: list[Condition] = []  # the condition of each network
    for player, outer in zip(players, conditions, strict=True):
        inner_conditions = player.design.parts
        inner_networks = split(player.tensors, inner_conditions)
        for inner, network in zip(inner_conditions or [{}], inner_networks, strict=True):
            if (condition := both(outer, inner)) is not None:
                networks.append(network)
                narrowed.append(condition)

    used = np.unique(games_by_part(narrowed)).tolist()  # the numbers of those that judge any game
    parts: tuple[Condition, ...] = (*(narrowed[number] for number in used[:-1]), {})
    return Weights(
        tensors=joined([networks[number] for number in used], parts),
        design=replace(players[-1].design, parts=parts),
        lapses=Lapses.joined([player.lapses for player in players], conditions),
    )
