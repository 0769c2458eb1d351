"""What a fault does to a game, and what an organiser sees of it."""

import csv
import sys

import numpy as np
import pytest

from helpers import SHORT, first, long, timeless, written
from ludo_agents import arena, compare, dataset, grade
from ludo_agents.measures import logs
from ludo_env import Record
from ludo_env.support import compile_time

pytestmark = pytest.mark.slow


def clumsy(seen):
    if seen["observation"].sum() % 1 < 0.1:
        raise KeyError("oops")
    return first(seen)


class Batched:
    name, batched = "clumsy", True

    def act(self, seen):
        rows = range(len(seen["action_mask"]))
        return [clumsy({key: batch[row] for key, batch in seen.items()}) for row in rows]


@pytest.mark.parametrize("on_fault", ["forfeit", "random"])
def test_an_objects_faults_are_the_same_alone_and_in_a_batch(on_fault):
    alone, batched = (
        timeless(arena([agent, "random"], SHORT, 12, on_fault=on_fault)["agents"][0])
        for agent in (clumsy, Batched())
    )
    assert alone == batched
    assert (alone["faults"]["crash"] > 0, "line " in alone["first_faults"][0]["message"]) == (
        True,
        True,
    )


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: "no pawn"])
def test_nobody_is_asked_twice(fault):
    asked = []

    def agent(seen):
        asked.append(np.random.rand())
        return fault() if len(asked) % 7 == 0 else first(seen)

    own = arena([agent, "random"], SHORT, 20, on_fault="random")["agents"][0]
    assert len(asked) == own["decisions"] + 1  # one good answer to the fixed questions is enough
    assert sum(own["faults"].values()) == len(asked) // 7


def test_a_batch_that_fails_only_as_a_whole_counts_once():
    class Once:
        batched, has_failed = True, False

        def act(self, seen):
            if len(seen["action_mask"]) > 2 and not self.has_failed:
                self.has_failed = True
                raise MemoryError
            return seen["action_mask"].argmax(axis=1)

    assert arena([Once(), "random"], SHORT, 20, on_fault="forfeit")["agents"][0]["faults"] == {
        "crash": 1,
        **dict.fromkeys(["exit", "illegal", "unreadable", "timeout"], 0),
    }


@pytest.mark.parametrize(
    ("rules", "others", "rates"), [(SHORT, 2, [0, 0.5, 0.5]), (f"{SHORT},teams", 3, [0, 0, 1, 1])]
)
@pytest.mark.usefixtures("no_findings")
def test_the_opponents_share_a_forfeited_game(rules, others, rates, tmp_path, ludo):
    agents = [lambda seen: None, *["random", "easy", "heuristic"][:others]]
    result = arena(agents, rules, 6, on_fault="forfeit", records=tmp_path, csv=tmp_path / "a.csv")
    assert [own["win_rate"] for own in result["agents"]] == rates
    assert result["agents"][0]["faults"]["unreadable"] == result["games"]
    record = Record.load(tmp_path / "game-000001.ludo")
    game = record.replay()
    assert (record.resigned, record.forfeit) == (0, "unreadable")
    assert (game.winner, game.position.turn, len(game.legal_moves)) == (None, 0, 2)
    assert "forfeited by a fault" in ludo("review", tmp_path / "game-000001.ludo", "--plain")[1]
    row = next(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert "red" not in row["winner"].split("+")


def test_the_other_tournaments_count_faults_too(tmp_path):
    given = {"games": 8, "on_fault": "forfeit"}
    compared = compare(lambda seen: 9, "random", SHORT, **given)
    assert compared["a"]["faults"]["illegal"] == 8
    assert "withdrawn, and each decision is a fault: it chose pawn 9" in compared.report()
    graded = grade(lambda seen: sys.exit(), SHORT, judge="hard", **given)
    assert (graded["faults"]["exit"], 30 < graded["points_lost"] < 70) == (8, True)
    assert dataset(tmp_path / "a.npz", clumsy, SHORT, 2, **given)["faults"]["crash"] > 0
    with np.load(tmp_path / "a.npz") as data:
        assert data["action_mask"][np.arange(len(data["action"])), data["action"]].all()


@pytest.mark.parametrize("workers", [None, long(2)])
def test_logs_keep_each_entrants_messages_within_a_bound(workers, tmp_path, monkeypatch, capfd):
    chatty = "def act(seen):\n    print('{}' * 99)\n    return seen['action_mask'].argmax()"
    written(tmp_path, {"a.py": chatty.format("a"), "b.py": chatty.format("b")})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logs, "LOG_BYTES", 5000)
    agents = {"Ada": "a.py:act", "../ada": "b.py:act", "ADA": clumsy, "nul": "random"}
    arena(agents, SHORT, 8, on_fault="random", logs="logs", workers=workers)
    found = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.glob("logs/*")}
    assert sorted(found) == ["ADA (2).log", "Ada.log", "_._ada.log", "_nul.log"]
    assert found["Ada.log"].startswith(("a" * 99 + "\n") * 50 + "\n(The rest")
    assert (found["_._ada.log"][:3], found["_nul.log"]) == ("bbb", "")
    assert 'raise KeyError("oops")' in found["ADA (2).log"]
    assert "aaa" not in capfd.readouterr().err
    arena({"Ada": "a.py:act", "Bo": "random"}, SHORT, 2, logs="logs")
    assert (tmp_path / "logs/Ada.log").read_text(encoding="utf-8") == found["Ada.log"]


def test_the_compilers_time_is_taken_off_once_and_only_in_its_own_thread(monkeypatch):
    ticks = iter(range(10))
    monkeypatch.setattr(compile_time, "time", type("Clock", (), {"perf_counter": ticks.__next__}))
    before, elsewhere = compile_time.seconds(), []
    with compile_time.compiling(), compile_time.compiling():
        pass
    thread = compile_time.threading.Thread(target=lambda: elsewhere.append(compile_time.seconds()))
    thread.start()
    thread.join()
    assert (compile_time.seconds() - before, elsewhere) == (pytest.approx(1), [0])
