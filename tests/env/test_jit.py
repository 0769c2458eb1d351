import ast
import importlib
import inspect
import os
import sys
import threading

import numba
import numpy as np
import pytest

import ludo_agents
from helpers import decisions, python, timeless
from ludo_env.batch import random_games
from ludo_env.support import jit
from ludo_env.support.fingerprint import fingerprint

pytestmark = pytest.mark.slow

KERNEL = """
import numpy as np
from ludo_env.support.jit import kernel
from toy import step

@kernel
def first(values):
    return step.step(values[0])

def answer(kind=np.int64):
    return first.compiled(np.ones(1, kind))
"""
STEP = """
import numpy as np
from typing import NamedTuple
from ludo_env.support.jit import jitable
from .size import SIZE

TABLE = np.zeros(2000, np.int64)

class Pair(NamedTuple):
    one: int
    two: int

@jitable
def step(value, more=0):
    return Pair(value, 9).one + SIZE + TABLE[1000] + more

def draw():
    return "a board"
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    folder = tmp_path / "toy"
    folder.mkdir()
    for name, text in {"__init__": "", "main": KERNEL, "step": STEP, "size": "SIZE = 1"}.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(jit, "_unregistered", [])
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    yield folder
    forget_toy()


def forget_toy():
    for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
        del sys.modules[name]


def answer(kind=np.int64):
    """As a new process would get it, and where its code came from."""
    forget_toy()
    main = importlib.import_module("toy.main")
    return main.answer(kind), "loaded" if main.first.compiled.stats.cache_hits else "compiled"


def cached(toy):
    return {path: path.read_bytes() for path in toy.parent.glob("cache/*/*/*")}


@pytest.mark.parametrize(
    ("file", "old", "new", "matters"),
    [
        ("size", "1", "5", True),
        ("step", "+ SIZE", "- SIZE", True),
        ("step", "more=0", "more=1", True),
        ("step", "one: int\n    two", "two: int\n    one", True),
        ("step", "\n\nclass", "\nTABLE[1000] = 1\nclass", True),
        ("step", "import jitable", "import jitable_large as jitable", True),
        ("step", "a board", "a picture", False),
        ("step", "@jitable", "# A comment.\n\n@jitable", False),
        ("main", "np.ones", "np.zeros", False),
    ],
)
def test_an_edit_recompiles_only_the_kernels_that_reach_it(toy, file, old, new, matters):
    before = fingerprint(importlib.import_module("toy.main").first.function)
    path = toy / f"{file}.py"
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    forget_toy()
    assert (fingerprint(importlib.import_module("toy.main").first.function) != before) == matters


def test_our_kernels_have_the_same_fingerprints_in_every_process(size):
    players = "ludo_agents.players.network_replies"
    with_training = f"{players}, ludo_train.experience.selfplay"  # PyTorch takes long to import
    script = f"""
import gc, {size(players, long=with_training)}
from ludo_env.support import fingerprint, jit
kernels = [item.function for item in gc.get_objects() if issubclass(type(item), jit.kernel)]
print(*sorted(map(fingerprint.fingerprint, kernels)))
"""
    one, other = (python("-c", script, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert one == other
    assert len(set(one.split())) == len(one.split()) > size(15, long=30)


def test_the_cache_is_used_mended_and_sees_an_edit_two_imports_away(toy):
    assert [answer(), answer()] == [(2, "compiled"), (2, "loaded")]
    assert not (toy / "__pycache__").exists()  # pip would leave it behind in site-packages

    (path,) = cached(toy)
    whole = path.read_bytes()
    for damaged in (b"", whole[:2000] + b"\xff" * 200 + whole[2200:]):
        path.write_bytes(damaged)
        assert [answer(), answer()] == [(2, "compiled"), (2, "loaded")]

    (toy / "size.py").write_text("SIZE = 5", encoding="utf-8")
    assert (answer(), len(cached(toy)), path.exists()) == ((6, "compiled"), 1, False)


def test_processors_and_signatures_that_share_a_cache_never_share_a_file(toy, monkeypatch):
    """So no order of their writes can give one of them another's code."""
    assert [answer(), answer(float)] == [(2, "compiled")] * 2
    ours = cached(toy)
    monkeypatch.setattr(numba.core.config, "CPU_NAME", "another")
    assert [answer(), answer()] == [(2, "compiled"), (2, "loaded")]
    assert (len(ours), len(cached(toy)), ours.items() < cached(toy).items()) == (2, 3, True)


def test_another_process_loads_a_kernel_and_its_own_numba_code_is_left_alone(toy):
    script = """
import toy.main, numba
print(toy.main.answer(), len(toy.main.first.compiled.stats.cache_hits))
@numba.experimental.jitclass
class Counter:
    count: int
    def __init__(self):
        self.count = 7
print(Counter().count)
"""
    answer()
    env = os.environ | {"NUMBA_CACHE_DIR": numba.config.CACHE_DIR}
    assert python("-B", "-c", script, cwd=toy.parent, env=env) == "2 1\n7\n"


def test_without_the_compiler_everything_is_interpreted():
    script = "import ludo_agents as a; print(a.arena(['hard', 'easy'], 'star,pawns=1', 130))"
    compiled = ludo_agents.arena(["hard", "easy"], "star,pawns=1", 130)
    printed = python("-c", script, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert timeless(ast.literal_eval(printed)) == timeless(compiled)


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
    (toy.parent / "cache").touch()  # a file in the folder's place stops root too
    assert [answer(), answer()] == [(2, "compiled")] * 2


def test_it_runs_when_the_cache_meets_a_full_disk(toy, fill_disk):
    fill_disk()
    assert (answer(), cached(toy)) == ((2, "compiled"), {})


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


@pytest.mark.parametrize("is_checked", [False, True])
def test_a_fixed_kernel_looks_at_types_once_except_in_the_tests(is_checked, toy, monkeypatch):
    monkeypatch.setattr(jit.fixed_kernel, "is_checked", is_checked)
    forget_toy()
    first = jit.fixed_kernel(importlib.import_module("toy.main").first.function)
    assert [first(np.array([number])) for number in (1, 5)] == [2, 6]
    assert inspect.isfunction(first.compiled) == is_checked
    if is_checked:
        with pytest.raises(TypeError, match="other types than before"):
            first(np.ones(1))
