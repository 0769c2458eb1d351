"""Make a finished run a numbered player, with its record and freshly measured results."""

import argparse
import itertools
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import ludo_agents
from ludo_agents.players.trained import Weights
from ludo_agents.value.parts import split
from ludo_agents.value.weights import FILE_NAME, FORMAT, Shared, pack_weights
from ludo_env.engine.switches import PRESETS
from ludo_env.support.machine import cores

CHECKPOINTS = Path(__file__).parent.parent / "checkpoints"
SEED = 2026  # used for nothing but published results


def result(weights: Path, players: int, rules: str, games: int) -> dict[str, Any]:
    agents = [weights] + ["heuristic"] * (players - 1)
    entry = ludo_agents.arena(agents, rules, games, SEED, threads=cores())["agents"][0]
    about = {"against": "heuristic", "players": players, "rules": rules, "seed": SEED}
    return about | {key: entry[key] for key in entry if key not in ("name", "player")}


def shipped_already(player: Weights) -> Shared:
    """The parts of a player that a shipped file holds too."""
    if not player.design.parts:
        return {}
    ours = split(player.tensors, player.design.parts)
    shared = {}
    for record in sorted(CHECKPOINTS.glob("*.json")):  # each player has one
        file = record.with_suffix(".safetensors")
        tensors, details = FORMAT.read(file)
        theirs = split(tensors, details["parts"]) if details["parts"] else []
        for (number, part), (there, other) in itertools.product(enumerate(ours), enumerate(theirs)):
            has_same_layers = part.keys() == other.keys()
            if has_same_layers and all(np.array_equal(part[name], other[name]) for name in part):
                shared[str(number)] = file.name, str(there)
    return shared


def packed_small(player: Weights) -> bytes:
    """Without the parts that are shipped already, and in 16 bits: chances move by about 0.0004."""
    shared = shipped_already(player)
    new = {
        name: tensor.astype(np.float16) if tensor.dtype == np.float32 else tensor
        for name, tensor in player.tensors.items()
        if name.partition(".")[0] not in shared
    }
    return pack_weights(new, player.design, asdict(player.lapses), shared)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="a level and a new number, such as hard-4")
    parser.add_argument("run", type=Path)
    parser.add_argument("--games", type=int, default=40_000, help="for each result")
    parser.add_argument("--into", type=Path, default=CHECKPOINTS)
    name, run, games, folder = vars(parser.parse_args()).values()
    weights = folder / f"{name.removesuffix('-1')}.safetensors"
    if weights.exists():
        parser.error(f"{weights} exists, and a numbered player never changes: take a new number")
    record = json.loads((run / "record.json").read_bytes())
    if not record["finished"]:
        parser.error(f"{run} has not finished")
    record["command"] = f"ludo train --config checkpoints/{weights.stem}.toml --out runs/{name}"
    weights.write_bytes(packed_small(Weights.read(run / FILE_NAME)))
    record["results"] = [result(weights, n, rules, games) for n in (2, 3, 4) for rules in PRESETS]
    weights.with_suffix(".json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
