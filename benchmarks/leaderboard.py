"""Rate every shipped agent and four examples, and have each sit the whole exam for two players.

Master is too slow for the round robin, and is rated by games against Hard, without their luck.
An example without a folder in `runs/` is trained first.
"""

import functools
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import MOMENT, ROOT, show, some
from strength import SEED, against, play

import ludo_agents
from ludo_env.engine.switches import PRESETS

TRAINED = ("ppo", "sb3_maskable_ppo", "selfplay_ppo", "td_afterstates")
GAMES_A_PAIR, MASTERS_GAMES = 500, 160


def _with_half(value: float, interval: list[float], form: str) -> str:
    return f"{value:{form}} ± {interval[1] - value:{form.lstrip('+')}}"


def _masters_rating(rules: str, hard: dict) -> dict:
    found = against("master", "hard", 2, rules, MASTERS_GAMES, luck=True)["without_luck"]
    rates = np.clip([found["win_rate"], found["interval"][1]], 0.01, 0.99)
    lead, most = 400 * np.log10(rates / (1 - rates))
    half = np.hypot(most - lead, hard["rating_interval"][1] - hard["rating"])
    rating = hard["rating"] + lead
    return {"rating": rating, "rating_interval": [rating - half, rating + half]}


if __name__ == "__main__":
    agents = {
        name: name for name in (*ludo_agents.NAMES, "hard-1") if name not in ("perfect", "master")
    }
    for name in TRAINED:
        if not (path := Path("runs", name, "agent.py")).exists():
            script = [sys.executable, ROOT / f"examples/{name}.py"]
            brief = ["--steps", "500", "--games", "4"] * MOMENT
            subprocess.run([*script, *brief], check=True, stdout=sys.stderr)
        agents[f"examples/{name}.py"] = ludo_agents.load(f"{path}:agent")
    games = GAMES_A_PAIR * len(agents) * (len(agents) - 1) // 2
    columns = [play(list(agents.values()), rules, games, players=2)["agents"] for rules in PRESETS]
    for rules, column in zip(PRESETS, columns, strict=True):
        column.append(_masters_rating(rules, column[list(agents).index("hard")]))
    agents["master"] = "master"
    ratings = np.array([[entry["rating"] for entry in column] for column in columns])
    order = np.argsort(-ratings.sum(axis=0))
    names = [f"`{name}`" for name in agents]
    cells = [[_with_half(e["rating"], e["rating_interval"], "+.0f") for e in c] for c in columns]
    show(["agent", *PRESETS], ([names[at], *(own[at] for own in cells)] for at in order))

    sit = functools.partial(ludo_agents.grade, seed=SEED, decisions=some(1000))
    exams = [[sit(agent, rules) for agent in agents.values()] for rules in PRESETS]
    cells = [[_with_half(e["points_per_decision"], e["interval"], ".2f") for e in c] for c in exams]
    rows = [[names[at], *(own[at] for own in cells)] for at in order]
    points = np.array([[result["points_per_decision"] for result in column] for column in exams])
    ranks = (np.argsort(np.argsort(own)) for own in (ratings, -points))
    agreement = (f"{np.corrcoef(*pair)[0, 1]:.2f}" for pair in zip(*ranks, strict=True))
    show(["agent", *PRESETS], [*rows, ["rank correlation with the ratings", *agreement]])
