"""How the third release wrote `stored/3419bd8/`: a file of each new format, made as a user would.

With that commit installed, run `python -m compatibility.stored_3419bd8` in `tests/`.
"""

import json
import os
import pickle
import shutil
from contextlib import chdir
from pathlib import Path

import ludo_agents
from compatibility import stored_f63fa60
from compatibility.scenarios import decisions, last_pawn, output, played
from ludo_env import Record, ludo_v0
from ludo_env.batch import BatchEnv
from ludo_train import train

FOLDER = Path(__file__).with_name("stored") / "3419bd8"
RULES = "entry=any,no_exact_home,pawns=2"
# The entrants' files. They are written anew for each test, where no formatter can change them.
FILES = {
    "ada.py": "from helper import pick\n\ndef act(seen):\n    return pick(seen['action_mask'])\n",
    "helper.py": "def pick(mask):\n    return mask.argmax()\n",
    "bo.py": "import json, sys\nfor line in sys.stdin:\n"
    "    print(json.loads(line)['legal'][-1], flush=True)\n",
    "ed.py": "def act(seen):\n    return 7\n",
}
ENTRANTS = {
    "Ada": "ada.py:act",
    "Bo": "exec:python bo.py",
    "Cy": last_pawn,
    "Ed": "ed.py:act",
    "Ours": "easy-1",
}


def write_entrants(folder):
    for name, text in FILES.items():
        (folder / name).write_bytes(text.encode())


def league(games, **more):
    """In the folder that holds the entrants' files."""
    return ludo_agents.arena(ENTRANTS, RULES, games, players=2, on_fault="forfeit", **more)


def chances(run):
    positions, _ = decisions("star", 2, 37)
    return ludo_agents.load(run).win_chances("star", positions).ravel().round(7).tolist()


def objects():
    env, batch = ludo_v0.env("star", 2), BatchEnv(2, "star", 2, seed=1, reward="shaped")
    env.reset(seed=1)
    found = {"env": env, "batch": batch, "step": batch.reset(), "states": batch.states()}
    game = played("pawns=1", 2)
    return found | {"after": batch.states().afterstates(), "game": game, "record": Record.of(game)}


def _write_store():
    write_entrants(Path())
    stored = league(40, store="league.db")
    longer = league(80)
    for name in FILES:
        Path(name).unlink()
    shutil.rmtree("__pycache__", ignore_errors=True)
    return {"league": stored, "longer league": longer}


def _write_run():
    taught = {"encoder": "pairs", "teacher": "hard-2", "rules": ["star"], "players": [2]}
    taught |= {"seat_layers": [1], "table_layers": [4], "optimizer": "adam"}
    train("run", stored_f63fa60.TINY | taught, callback=lambda now: now.done > 0.3)
    shutil.rmtree("run/tensorboard")
    shutil.rmtree("run/earlier")
    return {"run": chances("run")}


def _write_record():
    os.environ["LUDO_HOME"] = "home"
    game = "play --players 2 --level swift --rules star --seed 3 --name Ada"
    output(*game.split(), typed="1\n" * 6 + "x\ny\n")
    (path,) = Path("home/finished").iterdir()
    shutil.move(path, "resigned.ludo")
    shutil.rmtree("home")


if __name__ == "__main__":
    FOLDER.mkdir()
    with chdir(FOLDER):
        expected = _write_store() | _write_run()
        _write_record()
        Path("objects.pickle").write_bytes(pickle.dumps(objects()))
    (FOLDER / "expected.json").write_bytes(json.dumps(expected).encode())
