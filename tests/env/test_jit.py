import os
import threading

import numpy as np
import pytest

import ludo_agents
from helpers import decisions, python
from ludo_env.batch import random_games
from ludo_env.support import jit

pytestmark = pytest.mark.slow

KERNEL = """
import numpy as np
from ludo_env.support.jit import kernel
from toy.step import step

@kernel
def first(values):
    return step(values[0])

print(first.compiled(np.ones(1, np.int64)))
"""
STEP = """
from ludo_env.support.jit import shared
from .size import SIZE

@shared
def step(value):
    return value + SIZE
"""


@pytest.fixture
def toy(tmp_path):
    folder = tmp_path / "toy"
    folder.mkdir()
    for name, text in {"__init__": "", "main": KERNEL, "step": STEP, "size": "SIZE = 1"}.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def run(toy, before="", **variables):
    env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    env["XDG_CACHE_HOME"] = str(toy.parent / "cache")
    return python("-B", "-c", f"{before}\nimport toy.main", cwd=toy.parent, env=env | variables)


def test_the_cache_sees_an_edit_two_imports_away(toy):
    assert run(toy) == "2\n"
    assert not (toy / "__pycache__").exists()  # pip would leave it behind in site-packages
    (toy / "size.py").write_text("SIZE = 5")
    assert run(toy) == "6\n"
    assert len(list(toy.parent.glob("cache/**/*.nbi"))) == 1


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_mended(toy, suffix):
    run(toy)
    (path,) = toy.parent.glob(f"cache/**/*.{suffix}")
    path.write_bytes(b"")
    assert run(toy) == "2\n"
    assert path.stat().st_size


def test_a_users_own_numba_code_is_left_alone(toy):
    after = """
import toy.main, numba
@numba.experimental.jitclass
class Counter:
    count: int
    def __init__(self):
        self.count = 7
print(Counter().count)
"""
    assert run(toy, after) == "2\n7\n"


def test_without_the_compiler_everything_is_interpreted():
    script = "import ludo_agents as a; print(a.arena(['hard', 'easy'], 'star,pawns=1', 130))"
    assert python("-c", script, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}) == python("-c", script)


def test_callers_that_overlap_leave_no_tier_behind():
    inside, leave = threading.Event(), threading.Event()

    def other():
        with jit.force(compiled=False):
            inside.set()
            leave.wait(30)

    thread = threading.Thread(target=other)
    with jit.force(compiled=False):
        thread.start()
        inside.wait(30)
    assert jit.compiles(1)
    leave.set()
    thread.join()
    assert jit.compiles(1)


def test_it_runs_uncached_where_nothing_can_be_written(toy):
    blocked = toy / "__pycache__"
    blocked.touch()  # a file in the folder's place stops root too
    assert run(toy, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == "2\n"


def test_it_runs_when_the_cache_meets_a_full_disk(toy):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert run(toy, limit) == "2\n"
    assert not list(toy.parent.glob("cache/**/*.nbc"))


@pytest.mark.parametrize("rules", ["classic", "star"])
def test_interpreted_and_compiled_agree_to_the_bit(rules):
    positions, dice = (items[::4] for items in decisions(rules, players=3))

    def results():
        names = ("random", "heuristic", "easy", "hard")
        chosen = [ludo_agents.load(name, 0).choose(rules, positions, dice) for name in names]
        chances = ludo_agents.load("hard").win_chances(rules, positions)
        return chosen, chances.tolist(), np.array(random_games(3, rules, seed=1)).tolist()

    with jit.force(compiled=False):
        interpreted = results()
    assert interpreted == results()
