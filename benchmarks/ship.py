"""Make a finished run a level's newest player, with its record and freshly measured results."""

import argparse
import json
import shutil
from pathlib import Path

from common import destination
from strength import SEED, against

from ludo_agents.players.catalog import LEVELS, newest
from ludo_env.engine.switches import PRESETS

GAMES = 40_000

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", choices=LEVELS)
    parser.add_argument("run", type=Path)
    level, run = vars(parser.parse_args()).values()
    record = json.loads((run / "record.json").read_text(encoding="utf-8"))
    if not record["finished"]:
        parser.error(f"{run} has not finished")
    stem = newest(level).removesuffix("-1")
    record["command"] = f"ludo train --config checkpoints/{stem}.toml --out runs/{stem}"
    record["results"] = [
        {"against": "heuristic", "players": players, "rules": rules, "seed": SEED}
        | {
            key: value
            for key, value in against(run, "heuristic", players, rules, GAMES).items()
            if key not in ("name", "player")
        }
        for players in ((2, 3, 4) if level == "hard" else (2,))
        for rules in PRESETS
    ]
    shutil.copy(run / "agent.safetensors", destination(f"checkpoints/{stem}.safetensors"))
    destination(f"checkpoints/{stem}.json").write_text(
        json.dumps(record, indent=2) + "\n", encoding="utf-8"
    )
