"""A program that moves its first legal pawn, and misbehaves as its arguments say.

They are what it does; when ("rare", "always" or "never"); whether it answers "bare" or with "ids";
and a folder for its notes.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

what, when, style = sys.argv[1:4]
folder = Path(sys.argv[4])


def is_rare(question):
    """`test_programs.py` has the same rule, for `States`."""
    return question["die"] == 2 and sum(question["pawns"][question["turn"]]) % 7 == 0


def note(name, text):
    with (folder / name).open("a", encoding="utf-8") as file:
        file.write(f"{text}\n")


def line_for(question, pawn):
    return json.dumps({"id": question["id"], "pawn": pawn} if style == "ids" else pawn)


def breed():
    """A child, and two orphans: one leaves the session, and one has an environment of its own."""
    sleeper = [sys.executable, "-c", "import time; time.sleep(1000)"]
    ways = ["start_new_session=True", *(["env={}"] if os.name == "posix" else [])]
    for way in ways:
        script = f"import subprocess as s; print(s.Popen({sleeper}, stdout=s.DEVNULL, {way}).pid)"
        note("pids", subprocess.check_output([sys.executable, "-c", script]).decode().strip())
    note("pids", subprocess.Popen(sleeper).pid)
    note("bred", "")


def misbehaviour(question, answer):
    if what == "crash":
        raise KeyError("oops")
    if what == "exit":
        sys.exit()
    if what in ("timeout", "breeds"):
        time.sleep(1000)
    while what == "endless":
        sys.stdout.write("1" * 10_000)
    while what == "babbles":
        print("thinking")
    if what == "chatter":
        sys.stderr.write("thinking\n" * 20_000)
    if what == "waits":
        note("waiting", "")
        while not (folder / "go").exists():
            time.sleep(0.01)
    return {
        "illegal": line_for(question, 7),
        "unreadable": "hello",
        "leftover": f"{question['legal'][-1]}\n{answer}",
        "afterthought": f"{answer}\nwell\nplayed",
        "other id": json.dumps({"id": question["id"] + 1000, "pawn": 0}),
    }.get(what, answer)


note("pids", os.getpid())
if what == "deaf":
    time.sleep(1000)
if what == "banner":
    print("Ready to play")
if what == "late":
    time.sleep(1.5)
if what == "breeds":
    breed()

for line in sys.stdin:
    question = json.loads(line)
    note("lines", line.strip())
    answer = line_for(question, question["legal"][0])
    if when == "always" or (when == "rare" and is_rare(question)):
        answer = misbehaviour(question, answer)
    sys.stdout.buffer.write(f"{answer}\r\n".encode())
    sys.stdout.flush()
