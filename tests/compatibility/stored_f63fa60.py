"""How the second release wrote `stored/f63fa60/`: a file of each format, made as a user would.

With that commit installed, run `python -m compatibility.stored_f63fa60` in `tests/`.
"""

import json
import os
import shutil
from contextlib import chdir
from pathlib import Path

from torch import nn

import ludo_agents
from compatibility.scenarios import decisions, output
from ludo_train import train

FOLDER = Path(__file__).with_name("stored") / "f63fa60"
TINY = {"workers": 1, "games": 60, "parallel_games": 32, "eval_games": 4, "batch": 128}
NARROW = {"seat_layers": [4], "table_layers": [4]}
STAGES = """
[stage.all]
encoder = "features-3"

[stage.duel]
players = [2]
hurry = 0.25

[parts]
duel = { players = 2 }
all = {}
"""
TO_THE_END = "1\n" * 500


def model():
    return nn.Sequential(nn.Linear(16, 6), nn.BatchNorm1d(6), nn.ReLU(), nn.Linear(6, 4))


def encoder(states):
    return states.pawns.reshape(-1, 16) / 56


OWN = {"model": model, "encoder": encoder}
PLAYERS = {"run": {}, "run/earlier/10.safetensors": {}, "own": OWN, "stages": {}}


def judged(folder, name):
    """A stored player's chances and, with its lapses, its moves."""
    agent, found = ludo_agents.load(folder / name, 1, **PLAYERS[name]), []
    for rules, players in (("star", 2), ("teams,entry=any", 4)):
        positions, dice = decisions(rules, players, 37)
        found += agent.win_chances(rules, positions).ravel().round(7).tolist()
        found += [-1 if pawn is None else pawn for pawn in agent.choose(rules, positions, dice)]
    return found


def write_dataset(path):
    ludo_agents.dataset(path, "normal-2", "teams,entry=any,pawns=2", 4, 2, 3, judge="hard-2")


def _write_home():
    os.environ["LUDO_HOME"] = "home"
    short = "play --players 2 --level easy --rules star,no_exact_home --pawns 2 --seed 3"
    output(*short.split(), typed=TO_THE_END)
    teams = "play --rules star,teams --pawns 2 --level normal hard easy --seed 4 --name Zoë --tutor"
    output(*teams.split(), typed="1\ny\n2\nn\n" * 6)
    output("puzzles", "--count", 2, typed="2\n1\n")
    output("solve", "--rules", "star,entry=any", "--pawns", 1)
    for lock in Path("home").rglob("*.lock"):
        lock.unlink()
    stats = json.loads(output("stats", "--json"))

    os.environ["LUDO_HOME"] = shutil.copytree("home", "later")
    output("play", "--continue", typed=TO_THE_END)
    shutil.copy(max(Path("later/finished").iterdir(), key=os.path.getmtime), "continued.ludo")
    shutil.rmtree("later")
    return stats


def _write_runs():
    def halfway(now):
        return now.done > 0.3

    best_response = {"rules": ["star,teams"], "opponents": ["normal"], "capture_taste": 0.01}
    train("run", TINY | NARROW | best_response, callback=halfway)
    train("own", TINY | {"encoder": encoder}, model=model, callback=halfway)
    shared = TINY | NARROW | {"optimizer": "adam", "games": 1}
    lines = [f"{key} = {json.dumps(value)}" for key, value in shared.items()]
    Path("stages.toml").write_text("\n".join([*lines, STAGES]), encoding="utf-8")
    output("train", "--out", "stages", "--config", "stages.toml")
    for log in list(Path().rglob("tensorboard")):  # nothing of ours reads them
        shutil.rmtree(log)


if __name__ == "__main__":
    FOLDER.mkdir()
    with chdir(FOLDER):
        expected = {"stats": _write_home()}
        _write_runs()
        write_dataset("dataset.npz")
    expected |= {name: judged(FOLDER, name) for name in PLAYERS}
    (FOLDER / "expected.json").write_bytes(json.dumps(expected).encode())
