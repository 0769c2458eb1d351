"""Code that is named as text runs in a process of its own, where it can disturb nobody."""

import copy
import os
import pickle
import sys

import gymnasium
import numpy as np
import psutil
import pytest
import torch

from helpers import SHORT, TINY, first, long, nameless, needs_fork, python, written
from ludo_agents import arena, load
from ludo_agents.catalog import from_text
from ludo_agents.outside import hosted
from ludo_agents.outside.process import Supervision
from ludo_agents.players.spec import Spec
from ludo_agents.tournament import playing
from ludo_env import AgentError, FileError, LudoError, Rules
from ludo_env.batch import States
from ludo_host import memory
from ludo_train import train

START = "star", [Rules().start()], [6]
FIRST = "def act(seen):\n    return seen['action_mask'].argmax()\n"
ADD_ROOT = "import sys, pathlib\nsys.path.{}str(pathlib.Path(__file__).parents[1]))\n"


@pytest.mark.parametrize(
    ("agent", "neighbour"),
    [
        ("import model\ndef act(seen): return model.PAWN", "bots/model.py"),
        ("def act(seen):\n    import model\n    return model.PAWN", "bots/model.py"),
        long("from parts.model import PAWN\ndef act(seen): return PAWN", "bots/parts/model.py"),
        (ADD_ROOT.format("append(") + "import model\nact = lambda _: model.PAWN", "model.py"),
        long(
            ADD_ROOT.format("insert(0, ") + "import model\nact = lambda _: model.PAWN", "model.py"
        ),
        ("import ludo_env\ndef act(seen): return ludo_env.PAWN", "bots/ludo_env.py"),
    ],
    ids=["at the top", "in a function", "in a folder", "appended", "inserted", "our name"],
)
def test_two_versions_of_an_agent_keep_their_own_helpers(tmp_path, agent, neighbour, monkeypatch):
    written(tmp_path, {"ours/model.py": "PAWN = 3"})
    monkeypatch.syspath_prepend(tmp_path / "ours")
    for pawn in (1, 2):
        written(tmp_path / f"v{pawn}", {"bots/agent.py": agent, neighbour: f"PAWN = {pawn}"})
    agents = [load(f"{tmp_path}/v{pawn}/bots/agent.py:act") for pawn in (1, 2)]
    assert [agent.choose(*START) for agent in agents * 2] == [[1], [2]] * 2
    assert not {"model", "parts", "agent"} & sys.modules.keys()


def test_it_is_imported_as_a_script_is_and_then_finds_what_we_would(tmp_path, monkeypatch):
    agent = """
    import dataclasses, os, sys, ours
    assert (sys.path[0], sys.argv) == (os.path.dirname(__file__), [__file__])
    @dataclasses.dataclass
    class Bot:
        pawn: "int" = ours.PAWN
        def act(self, seen):
            return self.pawn
    if __name__ == "__main__":
        sys.exit("it ran")
    """
    path = written(tmp_path.resolve(), {"bots/random.py": agent, "lib/ours.py": "PAWN = 2"})
    monkeypatch.syspath_prepend(tmp_path / "lib")
    assert load(f"{path}:Bot").choose(*START) == [2]


def test_a_neighbour_that_hides_the_states_it_needs_is_named(tmp_path):
    agent = "class Bot:\n    def moves(self, states): ..."
    path = written(tmp_path, {"agent.py": agent, "ludo_env.py": ""})
    with pytest.raises(AgentError, match=r"need our package ludo_env, which .*ludo_env\.py hides"):
        load(f"{path}:Bot")


def test_an_agent_with_its_own_numpy_gets_that(tmp_path):
    place = f"__path__, __file__ = {np.__path__}, {np.__file__!r}"
    ours = f"{place}\nIS_THEIRS = True\nexec(open(__file__, 'rb').read())"
    agent = "import numpy\nact = lambda seen: 2 * numpy.IS_THEIRS"
    path = written(tmp_path, {"agent.py": agent, "numpy/__init__.py": ours})
    assert load(f"{path}:act").choose(*START) == [2]


@pytest.mark.slow
def test_one_that_changes_the_folder_moves_no_file_and_hides_no_entrant(tmp_path, monkeypatch):
    moving = f"import os\nos.chdir(os.path.dirname(__file__))\n{FIRST}"
    written(tmp_path, {"a/agent.py": moving, "b/agent.py": FIRST})
    monkeypatch.chdir(tmp_path)
    before = psutil.Process().children()
    arena(["a/agent.py:act", "b/agent.py:act"], SHORT, 2, csv="games.csv")
    assert ((tmp_path / "games.csv").exists(), psutil.Process().children()) == (True, before)


@pytest.mark.slow
def test_an_opponent_that_turns_gradients_off_does_not_stop_training(tmp_path):
    path = written(tmp_path, {"a.py": f"import torch\ntorch.set_grad_enabled(False)\n{FIRST}"})
    settings = {"opponents": f"{path}:act", "rules": SHORT, "games": 1, "parallel_games": 4}
    assert train(tmp_path / "run", TINY | settings)["updates"] > 0
    assert torch.is_grad_enabled()


def test_its_prints_and_its_traceback_reach_the_user(tmp_path, capsys):
    agent = """
    import os
    print("loading é")
    def deep():
        raise KeyError("oops")
    def act(seen):
        os.write(1, b"from C\\n")
        deep()
    """
    path = written(tmp_path, {"agent.py": agent})
    with pytest.raises(
        AgentError, match=r"raised KeyError: 'oops' \(.*agent.py, line 5\), with a 6"
    ):
        load(f"{path}:act").choose(*START)
    out, errors = capsys.readouterr()
    assert (out, "ludo_host" in errors) == ("", False)
    assert all(text in errors for text in ("loading é", "from C", "line 8, in act", "in deep"))


COUNTING = """
import random
import numpy as np

class Bot:
    calls = 0
    def act(self, seen):
        self.calls += 1
        legal = seen["action_mask"].nonzero()[0]
        return legal[(self.calls + random.randrange(4) + int(9 * np.random.randn())) % len(legal)]
"""


@pytest.mark.slow
def test_it_draws_as_the_object_does_and_a_copy_brings_its_state(tmp_path):
    def steps(env):
        return [env.step(0)[0]["observation"].tolist() for _ in range(8)]

    exec(COUNTING, here := {})
    text = f"{written(tmp_path, {'agent.py': COUNTING})}:Bot"
    before = psutil.Process().children()
    named, direct = (
        gymnasium.make("Ludo-v0", rules="entry=any", opponents=own).unwrapped
        for own in (text, here["Bot"]())
    )
    for env in (named, direct):
        env.reset(seed=0)
    assert steps(named) == steps(direct)
    copies = [named, copy.deepcopy(named), pickle.loads(pickle.dumps(named))]
    assert list(map(steps, copies)) == [steps(direct)] * 3
    for env in copies:
        env.close()
    assert psutil.Process().children() == before


@needs_fork
@pytest.mark.slow
def test_forked_environments_start_their_own(tmp_path):
    written(tmp_path, {"agent.py": FIRST})
    script = """
import gymnasium, ludo_agents, ludo_env
agent = ludo_agents.load("agent.py:act")
envs = gymnasium.make_vec("Ludo-v0", 2, "async", {"context": "fork"}, opponents=agent)
envs.reset(seed=0)
print(len([envs.step([0, 0]) for _ in range(9)]))
envs.close()
print(agent.choose("star", [ludo_env.Rules().start()], [6]))
"""
    assert python("-c", script, cwd=tmp_path) == "9\n[0]\n"


UNRULY = """
import os, time

def is_rare(seen):
    return seen["observation"].sum() % 1 < 0.04

def first(seen):
    return seen["action_mask"].argmax()

def raises(seen):
    return 1 / 0 if is_rare(seen) else first(seen)

def dies(seen):
    return os._exit(3) if is_rare(seen) else first(seen)

def is_stuck_in_c(seen):
    return sum(range(10**15)) if is_rare(seen) else first(seen)

def rambles(seen):
    return object if is_rare(seen) else first(seen)

class Batched:
    batched = True
    def act(self, seen):
        rows = range(len(seen["action_mask"]))
        return [dies({key: batch[row] for key, batch in seen.items()}) for row in rows]

class Remembers:
    def seed(self, seed):
        self.games = set()
    def on_new_games(self, games, seats):
        self.games |= set(zip(games.tolist(), seats.tolist()))
    def act(self, seen):
        assert (seen["game"], seen["seat"]) in self.games
        return dies(seen)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("raises", "crash", "ZeroDivisionError"),
        long("dies", "crash", "status 3"),  # the last two die as well
        ("is_stuck_in_c", "timeout", "gave no answer"),
        ("rambles", "unreadable", "<class 'object'>"),
        ("Batched", "crash", "status 3"),
        ("Remembers", "crash", "status 3"),
    ],
)
def test_only_the_games_that_met_a_fault_pay_for_it(name, kind, cause, tmp_path):
    def play(agent, **more):
        own = arena([agent, "random"], SHORT, 4, on_fault="forfeit", **more)["agents"][0]
        places = [(fault["position"], fault["die"]) for fault in own["first_faults"]]
        return own, (own["win_rate"], own["decisions"], places, sum(own["faults"].values()))

    exec(UNRULY, here := {})
    limits = {"move_seconds": 0.4, "start_seconds": 2} if kind == "timeout" else {}
    own, outcome = play(f"{written(tmp_path, {'agent.py': UNRULY})}:{name}", **limits)
    assert outcome == play(here["raises"])[1]
    assert (0 < own["faults"][kind] < 4, cause in own["first_faults"][0]["message"]) == (True, True)


@pytest.mark.slow
def test_each_move_has_its_own_time_and_the_first_has_that_for_starting(tmp_path):
    agent = """
    import time
    pauses = [1] + [0.1] * 8
    def act(seen):
        time.sleep(pauses.pop(0) if pauses else 0)
        return seen["action_mask"].argmax()
    """
    text = f"{written(tmp_path, {'agent.py': agent})}:act"
    agent = from_text(Spec.parse(text), Supervision(move_seconds=0.5))
    assert agent.moves(States.of("star", [Rules().start()] * 9, 6)).tolist() == [0] * 9
    with pytest.raises(AgentError, match=r"no answer within 0\.8 seconds of its start"):
        arena([text, "random"], SHORT, 2, move_seconds=0.2, start_seconds=0.6)


@pytest.mark.slow
def test_a_time_limit_moves_an_object_to_a_process_too():
    here = os.getpid()

    def elsewhere(seen):
        assert os.getpid() != here
        return first(seen)

    limited = arena([elsewhere, "random"], SHORT, 4, move_seconds=30)
    assert nameless(limited) == nameless(arena([first, "random"], SHORT, 4))


@pytest.mark.slow
def test_one_that_cannot_be_loaded_is_withdrawn_but_a_misspelt_path_is_an_error(tmp_path):
    broken = f"{written(tmp_path, {'broken.py': 'def act(:'})}:act"
    own = arena([broken, "random"], SHORT, 4, on_fault="forfeit", logs=tmp_path)["agents"][0]
    assert ("SyntaxError" in own["withdrawn"], own["faults"]["crash"]) == (True, 4)
    (log,) = tmp_path.glob("*broken.py_act.log")
    assert "def act(:" in log.read_text(encoding="utf-8")
    with pytest.raises(FileError, match=r"there is no nowhere\.py"):
        arena(["nowhere.py:act", "random"], on_fault="forfeit")


@pytest.mark.parametrize("python_is", [("no-such-python",), (sys.executable, "-c", "1 / 0")])
def test_a_python_that_does_not_start_is_no_fault_of_the_entrants(python_is, tmp_path, monkeypatch):
    monkeypatch.setattr(hosted, "PYTHON", python_is)
    text = f"{written(tmp_path, {'agent.py': FIRST})}:act"
    with pytest.raises(LudoError, match="cannot start Python for") as refusal:
        arena([text, "random"], SHORT, 2, on_fault="forfeit")
    assert not isinstance(refusal.value, AgentError)


@pytest.mark.slow
def test_a_loaded_agent_keeps_its_process_and_only_so_many_others_run(tmp_path, monkeypatch):
    agent = f"import os\nopen('pids', 'a', encoding='utf-8').write(f'{{os.getpid()}} ')\n{FIRST}"
    text = f"{written(tmp_path, {'agent.py': agent})}:act"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(playing, "MAX_PROCESSES", 2)
    loaded = load(text)
    arena({"kept": loaded, "a": text, "b": text, "c": text}, SHORT, 12, players=2, move_seconds=30)
    kept, *others = map(int, (tmp_path / "pids").read_text(encoding="utf-8").split())
    assert (psutil.pid_exists(kept), len(others) > 3) == (True, True)
    assert not any(map(psutil.pid_exists, others))


def test_arrays_beyond_the_shared_memory_go_through_the_pipe(tmp_path, monkeypatch):
    agent = """
    class Bot:
        batched, observation = True, "planes"
        def act(self, seen):
            return [3 if planes.any() else 0 for planes in seen["observation"]]
    """
    loaded = load(f"{written(tmp_path, {'agent.py': agent})}:Bot")
    monkeypatch.setattr(memory, "SIZE", memory.SHEET_ROWS + 100_000)
    assert loaded.moves(States.of("star", [Rules().start()] * 20, 6)).tolist() == [3] * 20
