"""The full-screen game in a real pseudo-terminal, and how it gives the terminal back."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from helpers import long

termios = pytest.importorskip("termios")
pytestmark = pytest.mark.slow

LEAVES_SCREEN = b"\x1b[?1049l"


@contextmanager
def game(before=""):
    script = f"{before}\nimport sys, ludo_cli.main as m; sys.exit(m.main(['play', '--seed', '1']))"
    ours, theirs = os.openpty()
    mode, seen = termios.tcgetattr(theirs), bytearray()

    def wait_for(text):
        while text not in seen:
            assert select.select([ours], [], [], 60)[0], bytes(seen[-500:])
            seen.extend(os.read(ours, 65536))
        seen.clear()

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = os.environ | {"TERM": "xterm-256color", "PYTHONUTF8": "1"}
    with subprocess.Popen(
        [sys.executable, "-c", script], env=env, process_group=0, **pipes
    ) as process:
        try:
            yield process, wait_for, ours, lambda: termios.tcgetattr(theirs) == mode
        finally:
            process.kill()
            os.close(ours), os.close(theirs)


@pytest.mark.parametrize("number", [signal.SIGTERM, long(signal.SIGHUP)])
def test_a_signal_gives_the_terminal_back(number):
    heeded = f"import signal; signal.signal({number}, signal.SIG_DFL)"  # even under nohup
    with game(heeded) as (process, wait_for, _, is_as_it_was):
        wait_for(b"YELLOW")
        process.send_signal(number)
        wait_for(LEAVES_SCREEN)
        assert (process.wait(60), is_as_it_was()) == (128 + number, True)


@pytest.mark.parametrize("keys", [long(b""), b" "])
def test_it_ends_when_the_terminal_goes_away_without_a_signal(keys):
    with game() as (process, wait_for, terminal, _), Path(os.devnull).open("rb") as nothing:
        wait_for(b"YELLOW")
        os.write(terminal, keys)
        os.dup2(nothing.fileno(), terminal)  # which closes our end
        assert process.wait(60) == 128 + signal.SIGHUP


def test_ctrl_z_suspends():
    with game() as (process, wait_for, keys, is_as_it_was):
        wait_for(b"YELLOW")
        os.write(keys, b"\x1a")
        wait_for(LEAVES_SCREEN)
        os.waitpid(process.pid, os.WUNTRACED)
        assert (psutil.Process(process.pid).status(), is_as_it_was()) == ("stopped", True)
        process.send_signal(signal.SIGCONT)
        wait_for(b"YELLOW")


@pytest.mark.long
@pytest.mark.parametrize(
    "crash",
    [
        "from ludo_cli.screen.pages.flow import Flow; Flow.play = lambda self: 1 / 0",
        "from textual._xterm_parser import XTermParser; XTermParser.tick = lambda self: 1 / 0",
    ],
    ids=["in playing", "in reading keys"],
)
def test_a_crash_is_no_success(crash):
    with game(crash) as (process, _, terminal, _):
        while process.poll() is None:
            if select.select([terminal], [], [], 0.1)[0]:
                os.read(terminal, 65536)
        assert process.returncode == 1


def test_a_byte_that_is_no_utf8_is_no_key():
    with game() as (process, wait_for, keys, _):
        wait_for(b"YELLOW")
        os.write(keys, b"\x1b[M \x85+\xff?")  # an old terminal's click past column 95, and more
        wait_for(b"Yard")
        os.write(keys, b"\x03")
        wait_for(LEAVES_SCREEN)
        assert process.wait(60) == 0
