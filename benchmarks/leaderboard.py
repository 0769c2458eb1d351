"""Rate every shipped agent and four examples. One without a folder in `runs/` is trained first."""

import subprocess
import sys
from pathlib import Path

from common import MOMENT, ROOT, show
from strength import play

import ludo_agents
from ludo_env.engine.switches import PRESETS

TRAINED = ("ppo", "sb3_maskable_ppo", "selfplay_ppo", "td_afterstates")
GAMES_A_PAIR = 500

if __name__ == "__main__":
    agents = {name: name for name in (*ludo_agents.NAMES, "hard-1") if name != "perfect"}
    for name in TRAINED:
        if not (path := Path("runs", name, "agent.py")).exists():
            script = [sys.executable, ROOT / f"examples/{name}.py"]
            brief = ["--steps", "500", "--games", "4"] * MOMENT
            subprocess.run([*script, *brief], check=True, stdout=sys.stderr)
        agents[f"examples/{name}.py"] = ludo_agents.load(f"{path}:agent")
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
