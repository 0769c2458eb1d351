import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from helpers import ROOT, TEXT, TINY, needs_posix, python, wait_until
from ludo_env import LudoError
from ludo_train import Settings, train
from ludo_train.runs import folders
from ludo_train.workers import connection

pytestmark = [pytest.mark.slow, pytest.mark.gloo]


def helpers_of(leader):
    """At any depth: on Windows, a virtual environment's Python starts another."""
    found = []
    for child in psutil.Process(leader.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [child] * ("ludo_train.helper" in child.cmdline())
    return found


def witnessed(path):
    """The batch that a worker's `Witness` learned from, by its weights at that update."""
    return dict(line.split() for line in path.read_text(encoding="utf-8").splitlines())


def test_two_workers_keep_equal_weights_until_one_dies_and_one_goes_on(tmp_path, monkeypatch):
    """One run shows all this, since a worker takes seconds to start."""

    def state():
        generator = torch.get_rng_state().tolist()
        return dict(os.environ), sys.excepthook, torch.get_num_threads(), generator

    def disturb(now):
        helper = helpers_of(psutil.Process())[-1]
        if not pauses:  # as by Ctrl-Z, and for longer than a worker elsewhere may be silent
            helper.suspend()
            pauses.append(threading.Timer(0.8, helper.resume))
            pauses[0].start()
        elif now.done > 0.3:
            in_flight.extend(folders.read_checkpoint(run).part("games")["saved"].tolist())
            helper.kill()

    import torch._dynamo  # it sets a variable of its own

    monkeypatch.setenv("WITNESS", str(tmp_path))
    monkeypatch.setattr(connection, "SILENT_SECONDS", 0.3)
    run = tmp_path / "run"
    model = f"{ROOT / 'tests/train/models.py'}:Witness"
    settings = TINY | {"games": 600, "workers": 2, "rules": "star", "players": 2, "sample": 0.25}
    pauses = []
    in_flight = []
    before = state()
    with pytest.raises(LudoError, match=r"a worker died .* --resume"):
        train(run, settings | {"optimizer": "adam"}, model=model, callback=disturb)
    leaders_games, helpers_games = in_flight
    assert (leaders_games != helpers_games, state()) == (True, before)

    notes = {int(path.stem): witnessed(path) for path in tmp_path.glob("*.txt")}
    ours = notes.pop(os.getpid())
    (theirs,) = notes.values()
    assert len(theirs) > 20
    assert theirs.keys() <= ours.keys()
    assert not set(theirs.values()) & set(ours.values())

    saved = folders.read_checkpoint(run).counters
    result = train(run, {"workers": 1, "games": saved.games + 20}, resume=True, model=model)
    assert (result["finished"], result["updates"] > saved.updates > 0) == (True, True)


@needs_posix
@pytest.mark.long
def test_a_suspended_leader_blames_no_helper(tmp_path):
    script = f"""
import pathlib, ludo_train
from ludo_train.workers import connection
connection.SILENT_SECONDS = 1
def begun(now):
    pathlib.Path("begun").touch()
    return pathlib.Path("paused").exists()
ludo_train.train("run", {TINY | {"workers": 2, "minutes": 5}}, callback=begun)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as leader:
        wait_until((tmp_path / "begun").exists)
        (helper,) = helpers_of(leader)
        # The helper stops first and goes on last, so that the pause finds the leader waiting.
        steps = [(helper, signal.SIGSTOP, 0.3), (leader, signal.SIGSTOP, 1.2)]
        steps += [(leader, signal.SIGCONT, 0.1), (helper, signal.SIGCONT, 0)]
        for process, number, seconds in steps:
            process.send_signal(number)
            time.sleep(seconds)
        (tmp_path / "paused").touch()
    assert leader.returncode == 0


@pytest.mark.long
def test_two_nodes_play_different_games_and_end_with_equal_weights(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = f"-m torch.distributed.run --nnodes 2 --master-addr 127.0.0.1 --master-port {port}"
    nodes = [
        subprocess.Popen(
            [
                sys.executable,
                *launch.split(),
                f"--node-rank={rank}",
                ROOT / "tests/train/node.py",
                tmp_path,
            ],
            env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        )
        for rank in range(2)
    ]
    try:
        assert [node.wait(200) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.terminate()
    (weights, games), (other_weights, other_games) = (
        json.loads((tmp_path / f"{rank}.json").read_text(encoding="utf-8")) for rank in range(2)
    )
    assert weights == other_weights
    assert games != other_games
    assert folders.read_checkpoint(tmp_path / "run0").counters.games >= 100
    assert not (tmp_path / "run1").exists()


@pytest.mark.long
def test_a_dead_worker_stops_the_run_and_it_resumes_at_another_size(tmp_path):
    (tmp_path / "tiny.toml").write_text(
        Settings(**TINY, save_seconds=0.2).to_toml(), encoding="utf-8"
    )
    command = "-m ludo_cli train --out run --config tiny.toml --workers 2".split()  # noqa: SIM905
    folder = tmp_path / "run"
    with subprocess.Popen(
        [sys.executable, *command], cwd=tmp_path, stderr=subprocess.PIPE, **TEXT
    ) as leader:
        try:
            while leader.poll() is None and not (
                (folder / "record.json").exists() and folders.read_checkpoint(folder).counters.games
            ):
                time.sleep(0.1)
            helpers_of(leader)[-1].kill()
            errors = leader.communicate(timeout=60)[1]
        finally:
            leader.kill()
    assert (leader.returncode, "Traceback" in errors) == (1, False)
    assert "a worker died" in errors
    assert "--resume" in errors
    saved = folders.read_checkpoint(folder).counters
    result = train(folder, {"workers": 1, "games": saved.games + 20}, resume=True)
    assert result["finished"]
    assert result["updates"] > saved.updates


@pytest.mark.long
def test_two_workers_need_no_temporary_folder_and_leave_the_process_as_it_was(tmp_path):
    odd = tmp_path / "dossier d'été"
    odd.mkdir()
    script = f"""
import os, sys, torch, torch._dynamo, ludo_train
def state():
    return dict(os.environ), sys.excepthook, torch.get_num_threads(), torch.get_rng_state().tolist()
before = state()
print(ludo_train.train("run", {TINY | {"games": 5, "workers": 2}})["finished"], state() == before)
"""
    assert (
        python("-c", script, cwd=tmp_path, env=os.environ | {"TMPDIR": str(odd)}) == "True True\n"
    )


@pytest.mark.long
def test_a_leader_that_dies_at_start_up_leaves_nothing_behind(tmp_path):
    script = f"import ludo_train; ludo_train.train('run', {TINY | {'workers': 2}})"
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with psutil.Popen([sys.executable, "-c", script], cwd=tmp_path, env=env) as leader:
        while leader.poll() is None and not (helpers := helpers_of(leader)):
            time.sleep(0.02)
        leader.kill()
    deadline = time.monotonic() + 60
    while helpers[0].is_running() and helpers[0].status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert not list(tmp_path.glob("tmp*"))
