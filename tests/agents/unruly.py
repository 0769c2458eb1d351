"""A program that moves its first legal pawn, and misbehaves as its arguments say.

They are what it does, at every how-manyeth line since its start, and a folder for its notes.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

what, period, folder = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])


def note(name, text):
    with (folder / name).open("a", encoding="utf-8") as file:
        file.write(f"{text}\n")


def flood(stream, text):
    while True:
        stream.write(text * 10_000)


note("pids", os.getpid())
if what == "deaf":
    time.sleep(1000)
if what == "late":
    time.sleep(1.5)
if what == "breeds":  # a child, and a grandchild that is orphaned at once
    sleeper = [sys.executable, "-c", "import time; time.sleep(1000)"]
    apart = "stdout=s.DEVNULL, start_new_session=True"
    script = f"import subprocess as s; print(s.Popen({sleeper}, {apart}).pid)"
    note("pids", subprocess.check_output([sys.executable, "-c", script]).decode().strip())
    note("pids", subprocess.Popen(sleeper).pid)

for number, line in enumerate(sys.stdin, 1):
    question = json.loads(line)
    answer = question["legal"][0]
    if what == "notes":
        note("lines", line.strip())
    if number % period == 0:
        if what == "crash":
            raise KeyError("oops")
        if what == "exit":
            sys.exit()
        if what in ("timeout", "breeds"):
            time.sleep(1000)
        if what == "endless":
            flood(sys.stdout, "1")
        if what == "chatter":
            sys.stderr.write("thinking\n" * 20_000)
        answer = {"illegal": 7, "unreadable": "hello", "twice": f"{answer}\n{answer}"}.get(
            what, answer
        )
    sys.stdout.buffer.write(f"{answer}\r\n".encode())
    sys.stdout.flush()
