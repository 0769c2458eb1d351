"""Nothing played is lost: stores, late entrants, standings, and who plays the pieces."""

import itertools
import json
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

from helpers import FIXTURES, ROOT, first, program, timeless
from ludo_agents import arena, compare, dataset, grade, load
from ludo_agents.measures.arena import stored_standings
from ludo_agents.players.spec import Spec
from ludo_agents.tournament.entrants import Named
from ludo_agents.tournament.schedule import Schedule
from ludo_cli.commands.arena import from_argument
from ludo_env import FileError, LudoError, Record
from ludo_env.bots.match import Match

pytestmark = pytest.mark.slow

RULES = "entry=any,no_exact_home,pawns=2"
THREE = {"Ada": "easy", "Bo": "random", "Cy": first}


@pytest.fixture
def played(monkeypatch):
    """The names at each game that is played in this process. `played.until` stops the arena."""

    class Games(list):
        until = None

    def play(match):
        if games.until is not None and len(games) >= games.until:
            raise KeyboardInterrupt
        games.extend([{bot.name for bot in match.bots}] * len(match.dice))
        return original(match)

    games, original = Games(), Match.play
    monkeypatch.setattr(Match, "play", play)
    return games


class Seeded:
    def seed(self, seed):
        self.random = np.random.default_rng(seed)

    def act(self, seen):
        return self.random.choice(seen["action_mask"].nonzero()[0])


def drawing(seen):
    legal = seen["action_mask"].nonzero()[0]
    return legal[0] if random.random() < 0.2 else np.random.choice(legal)


def test_a_stopped_arena_goes_on_to_the_result_of_an_unbroken_one(played, tmp_path):
    given = {"agents": THREE | {"Di": Seeded()}, "rules": RULES, "games": 144, "players": 2}
    given |= {"luck": True}
    whole = arena(**given, records=tmp_path / "whole")
    played.until = 200
    with pytest.raises(KeyboardInterrupt) as stop:
        arena(**given | {"agents": THREE | {"Di": Seeded()}}, store=tmp_path / "a.db")
    so_far = stop.value.standings
    assert (so_far["games"], so_far["games_left"]) == (len(played) - 144, 288 - len(played))
    played.until = None
    given["agents"] = THREE | {"Di": Seeded()}
    resumed = arena(**given, store=tmp_path / "a.db", records=tmp_path / "resumed")
    assert (timeless(resumed), len(played)) == (timeless(whole), 288)
    for name in ("game-000001.ludo", "game-000144.ludo"):
        assert Record.load(tmp_path / "resumed" / name) == Record.load(tmp_path / "whole" / name)
    shown = stored_standings(tmp_path / "a.db")
    assert shown == resumed | {"agents": sorted(resumed["agents"], key=lambda own: -own["rating"])}


@pytest.mark.long
def test_so_does_a_killed_one(tmp_path, ludo):
    command = ["arena", "easy", "heuristic", "random", "--players=2", "--games=30000", "--json"]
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
        result = arena(agents, RULES, games, players=2, store=tmp_path / "a.db")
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
    given = {"agents": THREE, "rules": RULES, "games": 6, "players": 2, "store": tmp_path / "a.db"}
    arena(**given)
    before = (tmp_path / "a.db").read_bytes()
    with pytest.raises(LudoError, match=cause):
        arena(**given | change)
    assert (tmp_path / "a.db").read_bytes() == before


def test_a_changed_file_neighbour_script_or_object_is_noticed(tmp_path, monkeypatch):
    def identities():
        texts = "bot.py:act", "bot:act", program("bot.py", "calls.log"), "run"
        return [identity(Spec.parse(text)) for text in texts]

    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURES / "run-1", "run")
    for name, text in {
        "bot.py": "from aid import act\n",
        "aid.py": "act = 1",
        "calls.log": "",
    }.items():
        (tmp_path / name).write_bytes(text.encode())
    before = identities()
    (tmp_path / "bot.py").write_bytes(b"from aid import act\r\n")
    (tmp_path / "calls.log").write_bytes(b"1")
    assert identities() == before
    (tmp_path / "aid.py").write_bytes(b"act = 2")
    shutil.copy(FIXTURES / "run-2/agent.safetensors", "run")
    assert not set(identities()) & set(before)

    bold, shy, same = Seeded(), Seeded(), Seeded()
    bold.weights, shy.weights, same.weights = np.ones(3), np.zeros(3), np.ones(3)
    assert identity(bold) == identity(same) != identity(shy)
    assert identity(load("hard")) == identity(Spec.parse("hard-2")) != identity(load("hard+1"))


def test_a_second_writer_and_other_files_are_refused(tmp_path, ludo):
    def meddler(seen):
        with pytest.raises(FileError, match="another arena writes to"):
            arena(["random", "random"], store=tmp_path / "a.db")
        assert stored_standings(tmp_path / "a.db")["games_left"] == 2
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena([meddler, "random"], games=2, store=tmp_path / "a.db")
    assert arena(["easy", "random"], RULES, 2, store=tmp_path / "a.db")["games"] == 2
    (tmp_path / "text.db").write_bytes(b"no database, though long enough to be one" * 9)
    damage = {"theirs": "PRAGMA application_id = 1", "newer": "PRAGMA user_version = 2"}
    damage |= {"holes": "DELETE FROM games WHERE turn = 0", "junk": "UPDATE games SET wins = 'x'"}
    for name, statement in damage.items():
        shutil.copy(tmp_path / "a.db", tmp_path / f"{name}.db")
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as db, db:
            db.execute(statement)
    causes = {"text": "not a database", "theirs": "is no Ludo", "newer": "has version 2"}
    causes |= {"holes": "are missing", "junk": "is damaged", "none": "there is no"}
    for name, cause in causes.items():
        status, _, errors = ludo("standings", tmp_path / f"{name}.db")
        assert (status, cause in errors) == (1, True)


def test_version_1_of_a_store(tmp_path, played):
    store = shutil.copy(FIXTURES / "store-1.db", tmp_path)
    expected = json.loads((FIXTURES / "store-1.json").read_bytes())
    for found, own in zip(stored_standings(store)["agents"], expected["agents"], strict=True):
        for key in ("name", "win_rate", "rating", "faults", "decisions", "seconds_per_move"):
            assert found[key] == pytest.approx(own[key])
        assert found["first_faults"] == own["first_faults"]
    agents = {"Ada": "easy-1", "Bo": "random"}
    assert arena(agents, RULES, 6, luck=True, on_fault="forfeit", store=store)["games"] == 6
    assert len(played) == 2


def test_the_table_is_sorted_and_names_stay_text(tmp_path, ludo, played):
    name = "[b]<i>|*x*\x1b[2J"
    command = "arena", f"{name}=random", "hard", "Bo=easy", "--players=2", "--games=120"
    command += "--rules", RULES, "--store", tmp_path / "a.db"
    played.until = 50
    status, out, _ = ludo(*command)
    assert (status, "unfinished, with" in out) == (130, True)
    played.until = None
    out = ludo(*command)[1]
    assert out == ludo("standings", tmp_path / "a.db")[1]
    assert [line.split()[0] for line in out.splitlines()[3:6]] == [
        "hard-2",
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
        assert results(tmp_path / "there", executor=executor) == results(tmp_path / "here")


def test_nor_on_processes_whose_errors_come_back(tmp_path, size):
    agents = [drawing, program(ROOT / "tests/agents/unruly.py", "ok", 9, tmp_path), Seeded()]
    assert timeless(arena(agents, RULES, 60, workers=2)) == timeless(arena(agents, RULES, 60))
    if size(False, long=True):
        assert results(tmp_path / "there", workers=2) == results(tmp_path / "here")
        with pytest.raises(LudoError, match="raised ZeroDivisionError"):
            arena([lambda seen: 1 / 0, "random"], workers=2)
        with pytest.raises(LudoError, match="a worker died with status 3"):
            arena([lambda seen: __import__("os")._exit(3), "random"], workers=2)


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
        os.kill(os.getpid(), 9)
    return seen["action_mask"].argmax()
""",
        encoding="utf-8",
    )
    command = "arena", f"{tmp_path / 'bot.py'}:act", "random", "--rules", RULES, "--json"
    command += "--games", 2000
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(
        n_workers=2, threads_per_worker=1, env={"IS_DOOMED": "1"}, **local
    ) as cluster:
        there = ludo(*command, "--dask", cluster.scheduler_address)[1]
    assert (tmp_path / "killed").exists()
    assert timeless(json.loads(there)) == timeless(json.loads(ludo(*command)[1]))
