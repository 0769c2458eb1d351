"""Rate every shipped agent and the PPO examples. An example that has not been trained is, first."""

import subprocess
import sys
from pathlib import Path

from common import show
from strength import play

import ludo_agents
from ludo_env.engine.rules import PRESETS

EXAMPLES = Path(__file__).parent.parent / "examples"
TRAINED = {"ppo": Path("runs/ppo/player.pt"), "sb3_maskable_ppo": Path("runs/sb3/model.zip")}
GAMES_A_PAIR = 500

if __name__ == "__main__":
    agents = {name: name for name in ludo_agents.NAMES if name != "perfect"}
    for name, path in TRAINED.items():
        if not path.exists():
            subprocess.run([sys.executable, EXAMPLES / f"{name}.py"], check=True, stdout=sys.stderr)
        agents[f"examples/{name}.py"] = ludo_agents.players.own.import_player(
            f"{EXAMPLES / name}.py:trained"
        )()
    games = GAMES_A_PAIR * len(agents) * (len(agents) - 1) // 2
    columns = [play(list(agents.values()), rules, games, players=2)["agents"] for rules in PRESETS]
    rows = sorted(
        zip(agents, *columns, strict=True), key=lambda row: -sum(e["rating"] for e in row[1:])
    )
    show(
        ["agent", *PRESETS],
        (
            [
                f"`{name}`",
                *(
                    f"{e['rating']:+.0f} ± {e['rating_interval'][1] - e['rating']:.0f}"
                    for e in entries
                ),
            ]
            for name, *entries in rows
        ),
    )
