"""Nothing played is lost: stores, late entrants, standings, and who plays the pieces."""

import itertools
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import torch

from helpers import FIXTURES, ROOT, first, program, timeless, written
from helpers import SHORT as RULES
from ludo_agents import arena, compare, dataset, grade
from ludo_agents.measures.arena import stored_standings
from ludo_agents.players.spec import GENERATIONS
from ludo_agents.tournament import driver
from ludo_agents.tournament.entrants import Named
from ludo_agents.tournament.schedule import PieceSizes, Schedule
from ludo_cli.commands.arena import from_argument
from ludo_env import FileError, LudoError, Record

pytestmark = pytest.mark.slow

THREE = {"Ada": "easy", "Bo": "random", "Cy": first}


@pytest.fixture
def played(monkeypatch):
    """The names at each game that is played in this process. `played.until` stops the arena."""

    class Games(list):
        until = None

    def play(job, roster, piece):
        if games.until is not None and len(games) >= games.until:
            raise KeyboardInterrupt
        names = {roster.entrants[number].name for number in piece.entrants}
        games.extend([names] * len(piece.dice))
        return original(job, roster, piece)

    games, original = Games(), driver.play_piece
    monkeypatch.setattr(driver, "play_piece", play)
    return games


class Seeded:
    def seed(self, seed):
        self.random = np.random.default_rng(seed)

    def act(self, seen):
        return self.random.choice(seen["action_mask"].nonzero()[0])


def drawing(seen):
    legal = seen["action_mask"].nonzero()[0]
    return legal[0] if random.random() < 0.2 else np.random.choice(legal)


class DrawsInBatches:
    batched = True

    def act(self, seen):
        noise = np.random.rand(len(seen["action_mask"]), 4) + torch.rand(4).numpy()
        return (noise * seen["action_mask"]).argmax(axis=1)


class SeedsAGlobal:
    def seed(self, seed):
        random.seed(seed)

    def act(self, seen):
        time.sleep(0)  # another thread's turn
        return random.choice(seen["action_mask"].nonzero()[0])


def gamblers():
    return {"a": Seeded(), "b": DrawsInBatches(), "c": SeedsAGlobal(), "d": drawing}


def test_a_stopped_arena_goes_on_to_the_result_and_the_files_of_an_unbroken_one(played, tmp_path):
    def league(name, **more):
        files = {"records": tmp_path / name, "csv": tmp_path / f"{name}.csv"}
        return arena(gamblers(), RULES, 84, 0, players=2, judge="swift", **files, **more)

    whole = league("whole")
    for games in (3, 30):
        played.clear()
        played.until = games
        with pytest.raises(KeyboardInterrupt) as stop:
            league("resumed", store=tmp_path / "a.db")
    so_far = stop.value.standings
    assert (so_far["games"], so_far["games_left"]) == (6 + len(played), 78 - len(played))
    os.truncate(tmp_path / "resumed.csv", 300)  # as a kill in the middle of a row would leave it
    (tmp_path / "resumed/game-000002.ludo").unlink()
    played.until = None
    resumed = league("resumed", store=tmp_path / "a.db")
    assert (timeless(resumed), len(played)) == (timeless(whole), 78)
    assert (tmp_path / "resumed.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    for path in (tmp_path / "whole").iterdir():
        assert Record.load(tmp_path / "resumed" / path.name) == Record.load(path)
    shown = stored_standings(tmp_path / "a.db")
    assert shown == resumed | {"agents": sorted(resumed["agents"], key=lambda own: own["place"])}


@pytest.mark.parametrize("where", ["csv", "records"])
def test_a_latecomer_adds_to_the_files_and_other_games_are_never_overwritten(where, tmp_path):
    def league(agents, games, store):
        arena(agents, RULES, games, players=2, store=tmp_path / store, **{where: tmp_path / "out"})
        paths = sorted(tmp_path.glob("out/*.ludo")) or [tmp_path / "out"]
        return b"".join(path.read_bytes() for path in paths)

    before = league(THREE, 12, "a.db")
    later = league(THREE | {"Di": "heuristic"}, 24, "a.db")
    assert later.startswith(before)
    assert before != later == league(THREE | {"Di": "heuristic"}, 24, "a.db")
    arena(THREE, RULES, 48, players=2, store=tmp_path / "b.db")
    for agents, games, store in ((THREE, 12, "a.db"), (THREE, 48, "b.db"), (THREE, 12, "new.db")):
        with pytest.raises(FileError, match=r"other (games|records): choose another"):
            league(agents, games, store)
    assert league(THREE | {"Di": "heuristic"}, 24, "a.db") == later


def test_pieces_start_small_and_grow_and_no_stop_moves_a_cut():
    sizes = PieceSizes(1, 16)
    assert list(map(len, sizes.cut(30, 2))) == [1, 2, 4, 8, 8, 7]
    assert list(sizes.cut(30, 2, done=5)) == [range(5, 7), *list(sizes.cut(30, 2))[3:]]


def test_a_store_draws_a_long_seed_keeps_it_and_reports_it(tmp_path, ludo):
    def seed_of(*flags):
        command = "arena", "random", "easy", "--rules", RULES, "--games=2", "--json"
        return json.loads(ludo(*command, *flags)[1])["seed"]

    one, other, given = (f"--store={tmp_path / name}" for name in ("a.db", "b.db", "c.db"))
    drawn = seed_of(one)
    assert seed_of(one) == seed_of(one, f"--seed={drawn}") == drawn != seed_of(other) > 2**64
    assert [seed_of(), seed_of(given, "--seed=0"), seed_of(given)] == [0, 0, 0]
    assert f"seed {drawn}" in ludo("standings", tmp_path / "a.db")[1]
    assert arena(["random"] * 2, RULES, 2, seed=None)["seed"] != 0


def test_a_reader_holds_up_no_arena(tmp_path):
    arena(THREE, RULES, 12, players=2, store=tmp_path / "a.db")
    with closing(sqlite3.connect(tmp_path / "a.db")) as notebook:
        rows = notebook.execute("SELECT * FROM games")
        rows.fetchone()
        assert arena(THREE, RULES, 24, players=2, store=tmp_path / "a.db")["games"] == 24
        rows.close()
    assert [path.name for path in tmp_path.iterdir()] == ["a.db"]


@pytest.mark.long
def test_so_does_a_killed_one(tmp_path, ludo):
    command = ["arena", "easy", "heuristic", "random", "--players=2", "--games=30000", "--json"]
    command += ["--seed=0"]
    store = tmp_path / "a.db"
    for least in (1, 10_000):
        words = sys.executable, "-m", "ludo_cli", *command, "--store", store
        with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
            while json.loads(ludo("standings", store, "--json")[1] or "{}").get("games", 0) < least:
                assert process.poll() is None
                time.sleep(0.01)
            process.kill()
    resumed, whole = (json.loads(ludo(*command, *more)[1]) for more in (["--store", store], []))
    assert timeless(resumed) == timeless(whole)


def test_late_entrants_and_more_games_play_only_what_is_new(played, tmp_path):
    def league(agents, games):
        played.clear()
        result = arena(agents, RULES, games, 0, players=2, store=tmp_path / "a.db")
        return timeless(result), list(played)

    league({"Ada": "easy", "Bo": "random"}, 20)
    result, games = league(THREE, 60)
    assert (len(games), all("Cy" in names for names in games)) == (40, True)
    assert result == timeless(arena(THREE, RULES, 60, players=2))
    result, games = league(THREE, 90)
    assert (len(games), result) == (30, timeless(arena(THREE, RULES, 90, players=2)))
    result, games = league({"Al": "heuristic"} | dict(reversed(THREE.items())), 180)
    assert (len(games), all("Al" in names for names in games)) == (90, True)
    assert league({"Bo": "random", "Cy": first}, 30)[1] == []


def test_more_games_among_copies_repeat_none(tmp_path):
    for games in (8, 40):
        arena(["hard", first] * 2, RULES, games, store=tmp_path / "a.db")
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        assert db.execute("SELECT count(*), count(DISTINCT rolls) FROM games").fetchone() == (
            40,
            40,
        )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rules": "star"}, "have rules = "),
        ({"seed": 1}, "have seed = 0, and not 1"),
        ({"players": 3}, "have seats = "),
        ({"luck": True}, "have luck = False"),
        ({"move_seconds": 1}, "have move_seconds = None"),
        ({"agents": THREE | {"Ada": "normal"}}, '"Ada" has changed'),
        ({"agents": THREE | {"Cy": drawing}}, '"Cy" has changed'),
    ],
)
def test_other_games_are_never_mixed_in(change, cause, tmp_path):
    given = {"agents": THREE, "rules": RULES, "games": 6, "seed": 0, "players": 2}
    given["store"] = tmp_path / "a.db"
    arena(**given)
    before = (tmp_path / "a.db").read_bytes()
    with pytest.raises(LudoError, match=cause):
        arena(**given | change)
    assert (tmp_path / "a.db").read_bytes() == before


def test_a_second_writer_and_other_files_are_refused(tmp_path, ludo):
    def meddler(seen):
        with pytest.raises(FileError, match="another arena writes to"):
            arena(["random", "random"], store=tmp_path / "a.db")
        if not (tmp_path / "a.db").exists():  # the fixed questions come first
            return first(seen)
        assert stored_standings(tmp_path / "a.db")["games_left"] == 2
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena([meddler, "random"], games=2, store=tmp_path / "a.db")
    assert arena(["easy", "random"], RULES, 2, store=tmp_path / "a.db")["games"] == 2
    (tmp_path / "text.db").write_bytes(b"no database, though long enough to be one" * 9)
    damage = {"theirs": "PRAGMA application_id = 1", "newer": "PRAGMA user_version = 3"}
    damage |= {"gap": "UPDATE games SET deal = 1"}
    damage |= {"holes": "DELETE FROM games WHERE turn = 0", "junk": "UPDATE games SET wins = 'x'"}
    for name, statement in damage.items():
        shutil.copy(tmp_path / "a.db", tmp_path / f"{name}.db")
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as db, db:
            db.execute(statement)
    causes = {"text": "not a database", "theirs": "is no Ludo", "newer": "has version 3"}
    causes |= {"gap": "are missing"}
    causes |= {"holes": "are missing", "junk": "is damaged", "none": "there is no"}
    for name, cause in causes.items():
        status, _, errors = ludo("standings", tmp_path / f"{name}.db")
        assert (status, cause in errors) == (1, True)


def test_version_1_of_a_store(tmp_path, played):
    store = shutil.copy(FIXTURES / "store-1.db", tmp_path)
    expected = json.loads((FIXTURES / "store-1.json").read_bytes())
    for found, own in zip(stored_standings(store)["agents"], expected["agents"], strict=True):
        for key in ("name", "win_rate", "faults", "decisions", "seconds_per_move"):
            assert found[key] == pytest.approx(own[key])
        # This store has luck, so its ratings are now free of that. They keep their order.
        assert (found["rating"] > 0) == (own["rating"] > 0)
        assert found["without_luck"]["win_rate"] == pytest.approx(own["without_luck"]["win_rate"])
        assert found["first_faults"] == own["first_faults"]
    agents = {"Ada": "easy-1", "Bo": "random"}
    assert arena(agents, RULES, 6, luck=True, on_fault="forfeit", store=store)["games"] == 6
    assert len(played) == 2


def test_the_table_is_sorted_and_names_stay_text(tmp_path, ludo, played):
    name = "[b]<i>|*x*\x1b[2J"
    command = "arena", f"{name}=random", "hard", "Bo=easy", "--players=2", "--games=120", "--seed=0"
    command += "--rules", RULES, "--store", tmp_path / "a.db"
    played.until = 50
    status, out, _ = ludo(*command)
    assert (status, "unfinished, with" in out) == (130, True)
    played.until = None
    out = ludo(*command)[1]
    assert out == ludo("standings", tmp_path / "a.db")[1]
    assert [line.split()[0] for line in out.splitlines()[3:6]] == [
        "hard-3",
        "Bo",
        "[b]<i>|*x*\\x1b[2J",
    ]
    lines = ludo("standings", tmp_path / "a.db", "--markdown")[1].splitlines()
    assert lines[6].startswith(r"| 3 | \[b\]\<i\>\|\*x\*\\x1b\[2J | ")
    agents = json.loads(ludo("standings", tmp_path / "a.db", "--json")[1])["agents"]
    assert [(own["place"], own["name"]) for own in agents] == [(1, "hard"), (2, "Bo"), (3, name)]


def test_texts_with_an_equals_sign_keep_their_meaning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lr=0.1").mkdir()
    (tmp_path / "lr=0.1/a.py").touch()
    whole = "lr=0.1 lr=0.1+2 lr=0.1/a.py:act runs/lr=0.2 run@model=m.py:Net exec:a=b hard"
    assert list(map(from_argument, whole.split())) == whole.split()
    for agent in ("lr=0.1", "run@model=m.py:Net", "exec:node a.js --depth=2"):
        assert from_argument(f"Ada L={agent}") == Named("Ada L", agent)
    with pytest.raises(LudoError, match="two entrants are called 'a'"):
        arena([Named("a", "hard"), Named("a", "easy")])


@pytest.mark.parametrize(
    ("agents", "seats", "games"), [(256, 2, 10_000), (50, 4, 100), (25, 3, 999)]
)
def test_a_sample_of_the_groups_is_balanced_and_keeps_those_that_have_begun(agents, seats, games):
    def schedule(count, begun=()):
        return Schedule(
            range(count), (0, 2) if seats == 2 else tuple(range(seats)), False, games, 0, begun
        )

    groups = schedule(agents - 1).groups
    counts = Counter(itertools.chain(*groups))
    assert (len(counts), max(counts.values()) - min(counts.values()) <= 1) == (agents - 1, True)
    assert len(set(groups)) * seats == pytest.approx(max(games, 2 * seats * agents), rel=0.05)
    assert schedule(agents - 1, groups[:40]).groups == groups
    later = schedule(agents, groups).groups
    assert later[: len(groups)] == groups
    assert all(agents - 1 in group for group in later[len(groups) :])


@pytest.mark.parametrize("agents", [99, 100])
def test_a_sample_has_the_games_that_were_asked_for(agents):
    assert Schedule(range(agents), (0, 2), False, 499, 0).games == 500


def test_many_entrants_are_rated(size):
    agents = {
        f"{name} {n}": name for n in range(size(24, long=128)) for name in ("heuristic", "random")
    }
    entries = arena(agents, RULES, size(200, long=4000), players=2)["agents"]
    assert np.mean([own["rating"] for own in entries[::2]]) > 30


def results(folder, **where):
    folder.mkdir()
    agents = {"a": Seeded(), "b": drawing, "c": f"{ROOT / 'tests/forms.py'}:Moves", "d": "easy"}
    found = [
        arena([drawing, "easy"], RULES, 40, luck=True, **where),
        arena(agents, RULES, 120, players=2, **where),
        compare(Seeded(), "easy", RULES, games=40, **where),
        grade(drawing, RULES, 20, judge="easy", **where),
        dataset(folder / "a.npz", Seeded(), RULES, 2, 20, judge="easy", **where),
    ]
    with np.load(folder / "a.npz") as data:
        return timeless(found), data["action"].tolist()


@pytest.mark.long
def test_results_do_not_depend_on_who_plays(tmp_path):
    with ThreadPoolExecutor(3) as executor:
        on_threads = results(tmp_path / "threads", executor=executor)
    assert on_threads == results(tmp_path / "processes", workers=2) == results(tmp_path / "here")


def test_nor_on_the_threads_of_an_executor_or_a_store(tmp_path):
    here = timeless(arena(gamblers(), RULES, 84, players=2))
    with ThreadPoolExecutor(3) as executor:
        assert timeless(arena(gamblers(), RULES, 84, players=2, executor=executor)) == here
    assert timeless(arena(gamblers(), RULES, 84, 0, players=2, store=tmp_path / "a.db")) == here


def test_nor_on_processes_whose_errors_come_back(tmp_path):
    def clumsy(seen):
        return 1 / 0 if random.random() < 0.04 else drawing(seen)

    text = "import random\nact = lambda seen: random.choice(seen['action_mask'].nonzero()[0])"
    agents = [
        clumsy,
        program(ROOT / "tests/agents/unruly.py", "crash", "rare", "ids", tmp_path),
        f"{written(tmp_path, {'a.py': text})}:act",
    ]
    there, here = (arena(agents, RULES, 12, on_fault="forfeit", workers=n) for n in (2, 1))
    assert timeless(there) == timeless(here)
    assert [bool(own["first_faults"]) for own in here["agents"]] == [True, True, False]


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (lambda seen: 1 / 0, "raised ZeroDivisionError"),
        (lambda seen: __import__("os")._exit(3), "a worker died with status 3"),
    ],
    ids=["raises", "dies"],
)
@pytest.mark.slow(compiled=False)
def test_a_failure_in_a_worker_stops_the_arena_with_its_cause(agent, cause):
    with pytest.raises(LudoError, match=cause):
        arena([agent, "random"], RULES, 2, workers=2)


LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


def test_results_do_not_depend_on_dask(ludo):
    from distributed import LocalCluster

    command = "arena", "easy", "random", "--rules", RULES, "--games", 20, "--json"
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOCAL) as cluster:
        there = ludo(*command, "--dask", cluster.scheduler_address)[1]
    assert timeless(json.loads(there)) == timeless(json.loads(ludo(*command)[1]))


def test_a_dask_scheduler_that_dies_is_named(ludo, monkeypatch):
    import dask
    from distributed import LocalCluster

    def die_first(self, *arguments):
        cluster.close()
        return original(self, *arguments)

    original = driver.Driver.play
    monkeypatch.setattr(driver.Driver, "play", die_first)
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "1s"})
    with impatient, LocalCluster(n_workers=0, processes=False, protocol="tcp", **LOCAL) as cluster:
        address = cluster.scheduler_address
        status, _, errors = ludo("arena", "easy", "random", "--dask", address)
    assert (status, f"the Dask scheduler at {address} was lost" in errors) == (1, True)


@pytest.mark.long
def test_a_dask_cluster_that_loses_a_worker(tmp_path, ludo):
    from distributed import LocalCluster

    (tmp_path / "bot.py").write_text(
        f"""
import os, pathlib
def act(seen):
    mark = pathlib.Path({str(tmp_path)!r}, "killed")
    if os.environ.get("IS_DOOMED") and not mark.exists():
        mark.touch()
        os.kill(os.getppid(), 9)
    return seen["action_mask"].argmax()
""",
        encoding="utf-8",
    )
    command = "arena", f"{tmp_path / 'bot.py'}:act", "random", "--rules", RULES, "--json"
    command += "--games", 2000
    with LocalCluster(
        n_workers=2, threads_per_worker=1, env={"IS_DOOMED": "1"}, **LOCAL
    ) as cluster:
        there = ludo(*command, "--dask", cluster.scheduler_address)[1]
    assert (tmp_path / "killed").exists()
    assert timeless(json.loads(there)) == timeless(json.loads(ludo(*command)[1]))


@pytest.mark.parametrize("entrant", ["hard", Named("Ours", "hard+1")])
def test_a_bare_level_stays_the_generation_that_entered(entrant, tmp_path, monkeypatch):
    def players(games):
        result = arena([entrant, "random"], "pawns=1", games, store=tmp_path / "old.db")
        return [(entry["name"], entry["player"]) for entry in result["agents"]]

    with monkeypatch.context() as earlier_release:
        earlier_release.setitem(GENERATIONS, "hard", 2)
        before = players(2)
    assert before[0][1].startswith("hard-2")
    assert players(4) == before
