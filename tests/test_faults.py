"""Kills, full disks and folders that cannot be written."""

import errno
import os

import pytest

from helpers import ROOT, TINY, python
from ludo_cli.session.saves import saved_games
from ludo_env import FileError, Record
from ludo_train import run, train

TO_THE_END = "1\n" * 500


@pytest.mark.parametrize("what", ["game", "run"])
@pytest.mark.slow
def test_kill_9_loses_at_most_the_last_step(what):
    assert python(ROOT / "tests/killer.py", what) == "survived 100 kills\n"


@pytest.fixture
def fill_disk(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda: monkeypatch.setattr(os, "fsync", full)


def test_a_full_disk_warns_once_and_play_goes_on(ludo, fill_disk):
    ludo("play", "--players", 2, "--level", "random", "--seed", 1, typed="1\nq\n")
    (path,) = saved_games("unfinished")
    before = Record.load(path)
    fill_disk()
    status, out, errors = ludo("play", "--continue", typed=TO_THE_END)
    assert (status, "wins!" in out, errors.count("No space left on device")) == (0, True, 1)
    assert Record.load(path) == before
    assert not list(path.parent.glob(".*"))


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
    assert run.read_checkpoint(tmp_path).counters.games == games
