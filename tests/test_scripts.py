"""The examples, the benchmarks and the versions, in brief. `.ci/long` runs them all."""

import ast
import importlib
import itertools
import re
import runpy
import sys
import tomllib

import numpy as np
import pytest
import torch
from packaging.requirements import Requirement

from helpers import ROOT, long

SCRIPTS = [
    path
    for name in ("examples", "benchmarks", "tools", ".ci")
    for path in (ROOT / name).glob("*.py")
]


@pytest.fixture
def script(tmp_path, monkeypatch, capsys):
    """Run one as the main program, in an empty folder. Returns what it printed."""

    def run(name, *arguments):
        monkeypatch.syspath_prepend((ROOT / name).parent)
        monkeypatch.setattr(sys, "argv", [str(ROOT / name), *map(str, arguments)])
        runpy.run_path(sys.argv[0], run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run


def test_all_that_the_scripts_import_from_us_exists():
    nodes = (node for path in SCRIPTS for node in ast.walk(ast.parse(path.read_bytes())))
    ours = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module.startswith("ludo_")]
    for node in ours:
        if not node.module.startswith("ludo_engine"):  # a peer
            exec(ast.unparse(node), {})
    assert len(ours) > 30


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["ppo.py --steps 100 --parallel-games 32", long("td_afterstates.py --steps 20")]
)
def test_an_example_trains_and_rates_an_agent(command, script):
    out = script(*f"examples/{command} --games 8".split())
    assert re.search(r"(?m)^Win rate against \d \w+: [\d.]+%", out)


@pytest.mark.slow
def test_a_language_model_practises_on_choices_that_are_not_the_exams(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    practice = importlib.import_module("practice")

    def first_ten():
        return list(itertools.islice(practice.exercises("star", 2, seed=0), 10))

    found = first_ten()
    assert all(np.nanmin(rewards) <= -0.02 < np.nanmax(rewards) == 0 for *_, rewards in found)
    assert len(practice._exam_questions("star", 2)) > 950
    examined = {practice._without_numbers(position, die) for _, position, die, _ in found}
    monkeypatch.setattr(practice, "_exam_questions", lambda *_: set(examined))
    assert not {item.prompt for item in first_ten()} & {item.prompt for item in found}


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_the_check_of_a_card_and_the_ppo_example_say_when_there_is_none(script, capsys):
    for name, *flags in [("tools/cuda_check.py",), ("examples/ppo.py", "--device", "cuda")]:
        with pytest.raises(SystemExit, match="2"):
            script(name, *flags)
        assert re.search("no card|cannot use the device cuda", capsys.readouterr().err)


@pytest.mark.slow
def test_the_check_of_a_card_fails_a_player_that_has_learned_nothing():
    tool = runpy.run_path(str(ROOT / "tools/cuda_check.py"))
    tool["plays_without_a_card"].__globals__["ARENA_GAMES"] = 40
    assert "wins" in tool["plays_without_a_card"]("heuristic")
    with pytest.raises(tool["CheckError"], match="learned nothing"):
        tool["plays_without_a_card"]("random")


@pytest.mark.slow
def test_the_speed_benchmarks_work_runs(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setenv("LUDO_MOMENT", "1")
    assert all(make()() > 0 for make in importlib.import_module("workloads").WORKS.values())


def test_the_long_checks_run_every_example():
    checks = "".join(path.read_text(encoding="utf-8") for path in (ROOT / ".ci").glob("[ls]*"))
    listed = re.findall(r"(\w+)(?::\d+|\.py)", checks)
    shared = {"rating", "chatting", "practice"}
    assert {path.stem for path in (ROOT / "examples").glob("*.py")} - set(listed) == shared


def test_every_dependency_has_a_lower_bound_and_a_tested_version_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = list(
        map(Requirement, project["dependencies"] + project["optional-dependencies"]["train"])
    )
    tested = dict(
        re.findall(
            r"(?m)^([\w-]+)==([\d.]+)", (ROOT / "constraints.txt").read_text(encoding="utf-8")
        )
    )
    assert all(tested[need.name] in need.specifier for need in needs if not need.marker)
    assert {need.name for need in needs if ">=" in str(need)} == {need.name for need in needs}


def test_no_numba_is_allowed_beyond_the_tested_one():
    """The compiler and its cache use Numba's insides."""
    (tested,) = re.findall(
        r"numba==0\.(\d+)", (ROOT / "constraints.txt").read_text(encoding="utf-8")
    )
    assert f'"numba<0.{int(tested) + 1}"' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")
