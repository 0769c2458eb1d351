"""Make a finished run a numbered player, with its record and freshly measured results."""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import ludo_agents
from ludo_env.engine.switches import PRESETS
from ludo_env.support.machine import cores

SEED = 2026  # used for nothing but published results


def result(run: Path, players: int, rules: str, games: int) -> dict[str, Any]:
    agents = [run] + ["heuristic"] * (players - 1)
    entry = ludo_agents.arena(agents, rules, games, SEED, threads=cores())["agents"][0]
    about = {"against": "heuristic", "players": players, "rules": rules, "seed": SEED}
    return about | {key: entry[key] for key in entry if key not in ("name", "player")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="a level and a new number, such as hard-3")
    parser.add_argument("run", type=Path)
    parser.add_argument("--games", type=int, default=40_000, help="for each result")
    parser.add_argument("--into", type=Path, default=Path(__file__).parent.parent / "checkpoints")
    name, run, games, folder = vars(parser.parse_args()).values()
    weights = folder / f"{name.removesuffix('-1')}.safetensors"
    if weights.exists():
        parser.error(f"{weights} exists, and a numbered player never changes: take a new number")
    record = json.loads((run / "record.json").read_bytes())
    if not record["finished"]:
        parser.error(f"{run} has not finished")
    record["command"] = f"ludo train --config checkpoints/{weights.stem}.toml --out runs/{name}"
    record["results"] = [result(run, n, rules, games) for n in (2, 3, 4) for rules in PRESETS]
    shutil.copy(run / "agent.safetensors", weights)
    weights.with_suffix(".json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
