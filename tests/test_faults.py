"""Kills, full disks and folders that cannot be written."""

import errno
import itertools
import math
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT, TINY, needs_fork, python
from ludo_cli.session.saves import saved_games
from ludo_env import FileError, Record
from ludo_train import train
from ludo_train.runs import checkpoint, folders

TO_THE_END = "1\n" * 500


@needs_fork
@pytest.mark.long
@pytest.mark.parametrize("what", ["game", "run"])
def test_kill_9_loses_at_most_the_last_step(what):
    assert python(ROOT / "tests/killer.py", what) == "survived 100 kills\n"


@pytest.fixture
def remains(home, tmp_path, monkeypatch):
    """Copies of `home` as a kill would leave it, just before and just after each write."""

    def keep(written):
        if written.is_relative_to(home):
            unlocked = shutil.ignore_patterns("*.lock", "tensorboard")
            copies.append(shutil.copytree(home, tmp_path / str(len(copies)), ignore=unlocked))

    def replace(source, target):
        keep(target)
        original(source, target)
        keep(target)
        return target

    copies, original = [], Path.replace
    monkeypatch.setattr(Path, "replace", replace)
    return copies


def test_a_game_that_is_killed_at_any_write_loses_at_most_that_step(remains, ludo, monkeypatch):
    command = "play --watch --players 2 --level random --rules entry=any --pawns 1 --seed 1"
    ludo(*command.split())
    whole, steps = Record.load(saved_games("finished")[0]).rolls, []
    for folder in remains[1:]:
        monkeypatch.setenv("LUDO_HOME", str(folder))
        (record,) = map(Record.load, saved_games("unfinished", "finished"))
        assert record.rolls == whole[: len(record.rolls)]
        steps.append(2 * len(record.rolls) + (record.die is not None))
    assert (set(np.diff(steps)), steps[-1]) == ({0, 1}, 2 * len(whole))


STAGES = """
games = 3
rules = ["pawns=1,entry=any"]
players = [2]
parallel_games = 2
round_rolls = 40
optimizer = "adam"
[stage.one]
[stage.two]
games = 1
"""


@pytest.fixture
def staged(ludo, tmp_path):
    """Trains two stages in a folder. Returns the status, and the files less their clocks."""
    shared = "".join(f"{key} = {value}\n" for key, value in TINY.items() if key not in STAGES)
    (tmp_path / "stages.toml").write_text(shared + STAGES, encoding="utf-8")

    def content(path):
        if path.name == folders.CHECKPOINT:
            return {key: own.tobytes() for key, own in checkpoint.FORMAT.read(path)[0].items()}
        if path.suffix in (".json", ".toml"):
            return re.sub(r'.*(seconds"|init =|"command").*', "", path.read_text(encoding="utf-8"))
        return path.read_bytes()

    def train_in(folder):
        flags = "--config", tmp_path / "stages.toml", "--out", folder, "--resume-or-start"
        status, _, errors = ludo("train", *flags)
        paths = [p for p in folder.rglob("*") if p.is_file() and "tensorboard" not in p.parts]
        return errors if status else {path.relative_to(folder): content(path) for path in paths}

    return train_in


@pytest.mark.slow
def test_stages_that_are_killed_at_any_write_resume_to_the_same_files(remains, home, staged, size):
    whole = staged(home)
    assert {f"{10 * tenth}.safetensors" for tenth in range(1, 11)} < {path.name for path in whole}
    for folder in remains[:: size(9, long=1)]:
        assert staged(folder) == whole


@pytest.mark.slow
def test_stages_that_meet_a_full_disk_at_any_write_do_too(staged, tmp_path, monkeypatch, size):
    def sync(descriptor):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    writes, room = itertools.count(), math.inf
    monkeypatch.setattr(os, "fsync", sync)
    whole = staged(tmp_path / "whole")
    for full_at in range(0, next(writes), size(13, long=1)):
        writes, room = itertools.count(), full_at
        assert "No space left on device" in staged(tmp_path / str(full_at))
        room = math.inf
        assert staged(tmp_path / str(full_at)) == whole


@pytest.mark.usefixtures("no_word_on_luck")
def test_a_full_disk_warns_once_and_play_goes_on(ludo, fill_disk):
    ludo("play", "--players", 2, "--level", "random", "--seed", 1, typed="1\nq\n")
    (path,) = saved_games("unfinished")
    before = Record.load(path)
    fill_disk()
    status, out, errors = ludo("play", "--continue", typed=TO_THE_END)
    assert (status, "wins!" in out, errors.count("No space left on device")) == (0, True, 1)
    assert Record.load(path) == before
    assert not list(path.parent.glob(".*"))


@pytest.mark.usefixtures("no_word_on_luck")
def test_a_home_that_cannot_be_written(ludo, home):
    home.touch()
    status, out, errors = ludo("play", "--players", 2, "--pawns", 2, typed=TO_THE_END)
    assert (status, "wins!" in out, errors.count("cannot be saved")) == (0, True, 1)


@pytest.mark.slow
def test_a_full_disk_stops_training_and_keeps_the_checkpoint(tmp_path, fill_disk):
    games = train(tmp_path, TINY | {"games": 1})["games"]
    fill_disk()
    with pytest.raises(FileError, match="No space left on device"):
        train(tmp_path, {"games": 100}, resume=True)
    assert folders.read_checkpoint(tmp_path).counters.games == games
