"""Machines unlike the one that the tests run on."""

import functools

import gymnasium
import numpy as np
import pytest

import ludo_agents
from helpers import timeless
from ludo_env import LudoError
from ludo_env.batch import BatchEnv, random_games
from ludo_env.support import machine

GIB = 2**30
VERSION_2 = {
    "self": "0::/jobs/one\n",
    "jobs/cpu.max": "50000 100000\n",
    "jobs/one/cpu.max": "max 100000\n",
    "jobs/memory.max": "max\n",
    "jobs/one/memory.max": f"{GIB}\n",
    "jobs/one/memory.stat": f"anon {GIB * 3 // 4}\nfile {GIB // 4}\n",
}
VERSION_1 = {
    "self": "4:memory:/hidden/from/inside\n2:cpu,cpuacct:/hidden\n",
    "cpu,cpuacct/cpu.cfs_quota_us": "100000\n",
    "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "memory/memory.limit_in_bytes": f"{GIB}\n",
    "memory/memory.stat": f"cache 5\ntotal_rss {GIB * 3 // 4}\n",
}


@pytest.mark.parametrize("files", [VERSION_2, VERSION_1])
def test_a_containers_quota_counts(files, tmp_path, monkeypatch):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "self")
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(64), raising=False)
    assert machine.cores() == 1
    with pytest.raises(LudoError, match="256 MiB is free"):
        BatchEnv(200_000)


def test_results_do_not_depend_on_numpys_default_integer(monkeypatch):
    def results():
        envs = gymnasium.make_vec("Ludo-v0", 2, pool=["easy", "random"], players=3)
        seen = envs.reset(seed=0)[0], BatchEnv(2, seed=0).reset()._asdict()
        arena = timeless(ludo_agents.arena(["random", "heuristic"], "star,pawns=2", 2))
        return [own["observation"].tolist() for own in seen], arena, random_games(1, seed=0).rolls

    def narrow(make, *arguments, **keywords):
        made = make(*arguments, **keywords)
        types = [value for value in (*arguments, *keywords.values()) if isinstance(value, type)]
        fits = made.dtype == np.int64 and np.array_equal(made, made.astype(np.int32))
        by_default = not types and "dtype" not in keywords
        is_new = not isinstance(arguments[0], np.ndarray) and "array(" not in repr(arguments)
        return made.astype(np.int32) if fits and by_default and is_new else made

    expected = results()
    for name in ("array", "arange", "full"):  # as NumPy 1 does on Windows
        monkeypatch.setattr(np, name, functools.partial(narrow, getattr(np, name)))
    assert results() == expected
