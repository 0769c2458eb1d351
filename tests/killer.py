"""Kills a saving process at random moments, and checks what is left. Run with `game` or `run`.

Each victim is forked from this process, which has imported and compiled everything.
"""

import os
import random
import signal
import sys
import time
from pathlib import Path

from helpers import TINY
from ludo_env.support import jit

KILLS = 100


def kill_during(work, seconds):
    """Returns the last number that `work` reported as stored."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            work(lambda number: os.write(writer, b"%12d" % number))
        finally:
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader, "rb", buffering=0) as pipe:
        reports = pipe.read(12)
        time.sleep(random.uniform(0, seconds))
        os.kill(child, signal.SIGKILL)
        reports += pipe.readall()
    assert os.waitpid(child, 0)[1] == signal.SIGKILL, "the victim failed by itself"
    return int(reports[-12:])


def games():
    from ludo_cli.session.lineup import Lineup
    from ludo_cli.session.preferences import Preferences
    from ludo_cli.session.saves import last_unfinished, saved_games
    from ludo_cli.session.session import Session
    from ludo_env import Record

    def steps(rolls, die):
        return 2 * len(rolls) + (die is not None)

    def fresh():
        return Session.new(Lineup(players=("random",) * 4), Preferences(), seed=1)

    def play(report):
        found, _ = last_unfinished()
        session = Session.resume(*found, Preferences()) if found else fresh()
        game = session.game
        while game.winner is None:
            session.move(session.bot_move()) if game.die else session.roll()
            report(steps(game.turns, game.die))
        report(steps(game.turns, game.die))
        signal.pause()

    with jit.force(compiled=False):
        whole = fresh()
        while whole.game.winner is None:
            whole.game.roll()
            whole.game.move(whole.bot_move())
        expected = Record.of(whole.game).rolls
        for _ in range(KILLS):
            stored = kill_during(play, 0.02)
            record = Record.load(saved_games("unfinished", "finished")[0])
            assert steps(record.rolls, record.die) - stored in (0, 1)
            assert record.rolls == expected[: len(record.rolls)]


def runs():
    from ludo_agents import load
    from ludo_train import train
    from ludo_train.runs import folders

    folder, save = Path(os.environ["LUDO_HOME"]), folders.save
    train(folder, TINY | {"games": 1, "save_seconds": 0, "round_rolls": 2})

    def go_on(report):
        def reporting(folder, checkpoint):
            held = save(folder, checkpoint)
            report(checkpoint.counters.rounds)
            return held

        folders.save = reporting
        train(folder, {"games": 10**9}, resume=True)

    for _ in range(KILLS):
        stored = kill_during(go_on, 0.1)
        assert folders.read_checkpoint(folder).counters.rounds - stored in (0, 1)
        load(folder)
    assert len(list(folder.glob(".*.tmp"))) <= 1


random.seed(0)
{"game": games, "run": runs}[sys.argv[1]]()
print(f"survived {KILLS} kills")
