"""The example for OpenAI-compatible servers, against `transformers serve` on loopback.

The server is killed in mid-exam. That must stop the exam, which then goes on from its store.
"""

import csv
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "language_model_server.py"
MODEL = sys.argv[1]
DECISIONS = 24
SHEET = Path("answers.csv")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(port: int) -> Iterator[None]:
    program = Path(sys.executable).with_name("transformers")
    server = subprocess.Popen([program, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)])
    try:
        while not is_listening(port):
            assert server.poll() is None, "the server has ended"
            time.sleep(0.5)
        yield
    finally:
        server.kill()
        server.wait()


def exam(port: int) -> subprocess.Popen[bytes]:
    flags = f"--decisions {DECISIONS} --max-tokens 16 --no-rules --store exam.db --csv {SHEET}"
    command = [sys.executable, EXAMPLE, MODEL, "--url", f"http://127.0.0.1:{port}/v1"]
    return subprocess.Popen([*command, *flags.split()], env=os.environ | {"NO_PROXY": "127.0.0.1"})


def answers() -> list[dict[str, str]]:
    with SHEET.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


port = free_port()
with serving(port):
    first = exam(port)
    while not SHEET.exists():
        assert first.poll() is None, "the exam ended before its first answer"
        time.sleep(0.05)
assert first.wait() == 1
before = answers()
assert 0 < len(before) < DECISIONS

with serving(port):
    assert exam(port).wait() == 0
after = answers()
assert len(after) == DECISIONS
assert after[: len(before)] == before
assert all(row["reply"] and row["fault"] in ("", "illegal", "unreadable") for row in after)
print(f"The exam stopped after {len(before)} answers, and went on to {len(after)}.")
