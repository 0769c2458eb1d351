"""Time the terminal game."""

import fcntl
import json
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from common import run_sections, show, some

import ludo_agents
from ludo_env import Record

LUDO = Path(sys.executable).with_name("ludo")
SEED = 2026
Press = Callable[[bytes, str], float]


@contextmanager
def _home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LUDO_HOME"] = folder
        yield Path(folder)


@contextmanager
def _terminal(home: Path, *arguments: str) -> Iterator[Press]:
    """`ludo` at 80 x 24, with nothing compiled. It gives the seconds from a key to a text."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    env = os.environ | {"NUMBA_CACHE_DIR": str(home), "TERM": "xterm-256color"}

    def press(key: bytes, text: str) -> float:
        while key and select.select([ours], [], [], 0.2)[0]:  # the last key's answer
            os.read(ours, 65536)
        start = time.perf_counter()
        seen = b""
        os.write(ours, key)
        while text.encode() not in seen:
            if time.perf_counter() - start > 60:
                raise TimeoutError(f"{key!r} did not bring {text!r}")
            seen += os.read(ours, 65536) if select.select([ours], [], [], 1)[0] else b""
        return time.perf_counter() - start

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([LUDO, *arguments], env=env, **pipes) as process:  # type: ignore[call-overload]
        try:
            yield press
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def _save_games(home: Path, level: str, games: int, rules: str = "star", players: int = 4) -> None:
    """Finished games against Hard, in which a level stands for the person."""
    with tempfile.TemporaryDirectory() as folder:
        others = ["hard-1" if level != "hard-1" else "hard-2"] * (players - 1)
        ludo_agents.arena([level, *others], rules, games, SEED, records=folder)
        (home / "finished").mkdir(exist_ok=True)
        for path in Path(folder).glob("*.ludo"):
            record = Record.load(path)
            seats = tuple(name if name in (None, others[0]) else "human" for name in record.players)
            # A seed for each, as people have: games with one seed count once for the dice.
            copy = replace(record, players=seats, seed=len(os.listdir(home / "finished")))  # noqa: PTH208
            copy.save(home / "finished" / path.name)


def _row(label: str, seconds: list[float]) -> list[str]:
    return [label, f"{statistics.median(seconds):.3f}", f"{max(seconds):.3f}"]


def start_up() -> None:
    def seconds(words: str, text: str) -> float:
        with _home() as home, _terminal(home, *words.split()) as press:
            return press(b"", text)

    cases = {
        "--help": "arena",
        "play --plain": "HOME",
        "play --level expert": "YELLOW",
        "play": "New game",
    }
    rows = (
        _row(f"`ludo {words}`", [seconds(words, text) for _ in range(some(5, 1))])
        for words, text in cases.items()
    )
    show(["until the first screen", "median seconds", "slowest of five"], rows)


def keys() -> None:
    """In the middle of a four-player game, each key for the first time since the start."""
    in_game = {
        "the cursor": (b"\t", "Enter plays"),
        "`d`, danger": (b"d", "Danger on"),
        "`c`, chances": (b"c", "Chances on"),
        "`h`, a hint": (b"h", "best move first"),
        "`b`, the board alone": (b"b", "The board alone"),
        "`?`, the rules": (b"?", "The aim"),
    }
    in_review = {
        "a step, while the review is worked out": (b"\x1b[C", "roll 2 of"),
    }
    found: dict[str, list[float]] = {}
    with _home() as home:
        _save_games(home, "normal", 4)
        record = Record.load(min((home / "finished").iterdir()))
        turns = record.replay().turns
        roll = next(
            roll
            for roll, (position, die, _) in enumerate(turns)
            if roll > len(turns) / 2
            and record.players[position.turn] == "human"
            and len(record.rules.legal_moves(position, die)) > 1
            and die < 6
        )
        (home / "unfinished").mkdir()
        for _ in range(some(5, 1)):
            (home / "preferences.json").unlink(missing_ok=True)
            half = replace(record, rolls=record.rolls[:roll], die=turns[roll].die)
            half.save(home / "unfinished/half.ludo")
            for words, ready, presses in (
                ("play --continue", "pick a pawn", in_game),
                ("review", "roll 1 of", in_review),
            ):
                with _terminal(home, *words.split()) as press:
                    found.setdefault(f"`ludo {words}`, to its board", []).append(press(b"", ready))
                    for label, (key, text) in presses.items():
                        found.setdefault(label, []).append(press(key, text))
    show(
        ["until the answer", "median seconds", "slowest of five"], map(_row, found, found.values())
    )


def _stats() -> tuple[float, dict]:
    start = time.perf_counter()
    out = subprocess.run([LUDO, "stats", "--json"], check=True, capture_output=True).stdout
    return time.perf_counter() - start, json.loads(out)


def stats() -> None:
    with _home() as home:
        _save_games(home, "normal", some(1000))
        (late := min((home / "finished").iterdir())).rename(home / "late")
        rows = [["none was judged before", f"{_stats()[0]:.1f}"]]
        (home / "late").rename(late)
        rows += [[label, f"{_stats()[0]:.1f}"] for label in ("one is new", "none is new")]
    show([f"`ludo stats`, {some(1000):,} games of four players", "seconds"], rows)


if __name__ == "__main__":
    run_sections(__doc__, [start_up, keys, stats])
