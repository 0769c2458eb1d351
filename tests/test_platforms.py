"""What Windows and macOS do differently, shown on any system. `.ci/long` runs the real ones."""

import ast
import errno
import shlex
import sys
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from helpers import ROOT, SHORT, TINY, random_game
from ludo_agents import arena, load
from ludo_cli.session.saves import Slot, saved_games
from ludo_env import FileError, Record
from ludo_env.support import files, shell
from ludo_train import Settings, train
from ludo_train.runs import clock, folders
from ludo_train.workers import helpers

FOLDERS = ("agents", "benchmarks", "cli", "examples", "ludo_env", "tests", "tools", "train")


def lacks_an_encoding(call):
    method, keywords = getattr(call.func, "attr", ""), {own.arg for own in call.keywords}
    words = [own.value for own in call.args if isinstance(own, ast.Constant)]
    opens = "open" in (method, getattr(call.func, "id", ""))
    opens &= ast.unparse(call.func).partition(".")[0] not in ("os", "wave", "Image", "archive")
    is_text = opens and not any("b" in str(word) for word in words)
    return "encoding" not in keywords and (
        is_text
        or method in ("read_text", "write_text")
        or ("text" in keywords and "subprocess" in ast.unparse(call.func))
    )


def test_all_text_has_a_named_encoding():
    found = [
        f"{path}:{node.lineno}"
        for folder in FOLDERS
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and lacks_an_encoding(node)
    ]
    assert found == []
    bad = ["p.read_text()", "p.open()", "open(p, 'w')", "subprocess.run(c, text=True)"]
    assert all(lacks_an_encoding(ast.parse(call).body[0].value) for call in bad)


def test_a_suggested_command_can_be_pasted_into_each_shell(monkeypatch):
    words = [
        "ludo",
        "arena",
        r"runs\first",
        r"C:\my runs\a@model=m.py:Net",
        "--rules",
        "star,teams",
    ]
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="darwin"))
    assert shlex.split(shell.command_line(*words)) == words
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    expected = r'ludo arena runs\first "C:\my runs\a@model=m.py:Net" --rules "star,teams"'
    assert shell.command_line(*words) == expected


@pytest.mark.parametrize("path", ["runs/nope", r"runs\nope"])
def test_a_missing_run_is_no_unknown_agent(path):
    with pytest.raises(FileError, match="there is no file or folder runs"):
        load(path)


@pytest.mark.parametrize("path", [r"runs\first", r"runs\duel", r"C:\Users\ada", r"a\\b\new"])
def test_a_windows_path_in_settings(path, tmp_path):
    file = tmp_path / "a.toml"
    file.write_text(f'seed = 1  # not "a\\b"\ninit = "{path}"', encoding="utf-8")
    with pytest.raises(FileError, match=r"line 2: .* write a path with /, or in single quotes"):
        Settings.load(file)
    for text in (f"init = '{path}'", Settings(init=path).to_toml()):
        file.write_text(text, encoding="utf-8")
        assert Settings.load(file).init == path


@pytest.fixture
def held(monkeypatch):
    """Hold a file open, as a viewer or a virus scanner does. Only Windows minds by itself."""
    opened, replace = set(), Path.replace

    def as_on_windows(source, target):
        if opened & {source, target}:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        return replace(source, target)

    @contextmanager
    def hold(path):
        with path.open("rb"):
            opened.add(path)
            yield
            opened.remove(path)

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(files, "HELD_SECONDS", 0)
    return hold


def test_a_file_that_is_open_for_a_moment_is_waited_for(held, tmp_path, monkeypatch):
    files.write_atomically(path := tmp_path / "file", b"old")
    (holding := held(path)).__enter__()
    with pytest.raises(FileError, match="another program has it open"):
        files.write_atomically(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
    monkeypatch.setattr(files, "HELD_SECONDS", 60)
    monkeypatch.setattr(time, "sleep", lambda _: holding.__exit__(None, None, None))
    files.write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["record.json", "agent.safetensors", "state.safetensors"])
def test_training_goes_on_while_one_of_its_files_is_open(name, held, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("ludo_train.runs.saving.LAST_SAVE_SECONDS", 0)
    train(tmp_path, TINY | {"games": 1, "rules": SHORT})
    seen, before = [], (tmp_path / name).read_bytes()

    def go_on():
        return train(
            tmp_path, {"games": 40}, resume=True, callback=lambda now: seen.append(now.done)
        )

    with held(tmp_path / name):
        if name == "record.json":
            assert go_on()["finished"]
        else:  # without it, the run's result would be missing
            with pytest.raises(FileError, match=f"{name}: another program has it open"):
                go_on()
    assert (seen[-1], caplog.text.count("out of date"), (tmp_path / name).read_bytes()) == (
        1,
        1,
        before,
    )
    assert go_on()["finished"]
    assert (tmp_path / name).read_bytes() != before


@pytest.mark.slow
def test_the_last_save_waits_for_a_file_to_be_closed(held, tmp_path, monkeypatch):
    def save(folder, checkpoint):
        left = original(folder, checkpoint)
        if left and checkpoint.counters.games >= 40:
            holding.__exit__(None, None, None)
        return left

    train(tmp_path, TINY | {"games": 1})
    original, holding = folders.save, held(tmp_path / folders.CHECKPOINT)
    monkeypatch.setattr(folders, "save", save)
    holding.__enter__()
    games = train(tmp_path, {"games": 40}, resume=True)["games"]
    assert folders.read_checkpoint(tmp_path).counters.games == games


@pytest.mark.slow
def test_an_arena_opens_its_sheet_once(tmp_path, monkeypatch):
    """A spreadsheet that has it open on Windows lets nobody else open it for writing."""

    def noting(path, *arguments, **keywords):
        opened.append(path.name)
        return original(path, *arguments, **keywords)

    opened, original = [], Path.open
    monkeypatch.setattr(Path, "open", noting)
    arena(["random"] * 2, "pawns=1", 4, csv=tmp_path / "a.csv", records=tmp_path / "games")
    assert (opened.count("a.csv"), (tmp_path / "a.csv").read_bytes().count(b"\n")) == (1, 5)


@pytest.mark.slow
def test_a_round_may_be_shorter_than_the_clocks_tick(tmp_path, monkeypatch):
    coarse = {"monotonic": lambda: 1.0, "time": lambda: 1.0, "process_time": lambda: 1.0}
    monkeypatch.setattr(clock, "time", SimpleNamespace(**vars(time) | coarse))
    assert train(tmp_path, TINY | {"games": 20})["seconds"] > 0


def test_workers_meet_without_libuv(monkeypatch):
    def as_on_windows(*arguments, use_libuv=True, **keywords):
        assert not use_libuv
        return original(*arguments, use_libuv=False, **keywords)

    original = helpers.TCPStore
    monkeypatch.setattr(helpers, "TCPStore", as_on_windows)
    leader = helpers.open_store()
    helpers.open_store(leader.port).set("ready", "yes")
    assert leader.get("ready") == b"yes"


def test_the_files_that_macos_adds_are_no_games():
    (slot := Slot()).write(Record.of(random_game(rolls=2)), finished=True)
    slot.path.with_name(f"._{slot.path.name}").write_bytes(b"\0\5\x16\7")
    assert saved_games("finished") == [slot.path]


def asked_for(name, system, machine):
    """All that the project and its constraints ask of a package, on some kind of computer."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pinned = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    lines = [*project["dependencies"], *project["optional-dependencies"]["train"], *pinned]
    needs = [Requirement(text) for line in lines if (text := line.partition("#")[0].strip())]
    where = {"sys_platform": system, "platform_machine": machine}
    return [
        n.specifier for n in needs if n.name == name and (not n.marker or n.marker.evaluate(where))
    ]


@pytest.mark.parametrize(
    ("name", "version", "system", "machine", "allowed"),
    [
        ("torch", "2.9.1", "darwin", "arm64", True),  # it has a wheel for macOS 13
        ("numba", "0.62.1", "darwin", "x86_64", True),  # the last with wheels there
        ("numba", "0.63.0", "darwin", "x86_64", False),
        ("numpy", "2.3.5", "darwin", "x86_64", True),  # which that Numba needs
    ],
)
def test_macs_get_versions_that_have_wheels_there(name, version, system, machine, allowed):
    assert all(version in wanted for wanted in asked_for(name, system, machine)) == allowed
