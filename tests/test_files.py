"""Files that people edit, and files that are damaged."""

import pickle
import shutil
from contextlib import suppress

import filelock
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from helpers import FIXTURES, random_game
from ludo_agents import load
from ludo_agents.storage import TensorFormat
from ludo_agents.value import weights
from ludo_env import FileError, LudoError, Position, Record, Rules
from ludo_env.support.locks import locked
from ludo_train import Settings, train
from ludo_train.runs import checkpoint

RECORD = (FIXTURES / "record-1.ludo").read_text(encoding="utf-8")
HELPED = (FIXTURES / "record-2.ludo").read_text(encoding="utf-8")
TOML = 'games = 500\nseat_layers = [16, 8]\nall_faces = true\ndevice = "cpu"\n'
EDITS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n# a note\n")).encode(),
    "spaces": lambda text: text.replace(" ", " \t ").replace("\n", "  \n ").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "upper case": lambda text: text.upper().replace("HARD", "hard").replace("ADA", "Ada").encode(),
    "gold": lambda text: text.replace("yellow", "gold").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_file_reads_like_the_clean_one(edit, tmp_path):
    path = tmp_path / "partie d'été"
    path.write_bytes(EDITS[edit](RECORD))
    assert Record.load(path) == Record.parse(RECORD)
    path.write_bytes(EDITS[edit](HELPED))
    assert Record.load(path) == Record.parse(HELPED)
    path.write_bytes(EDITS[edit](TOML))
    assert Settings.load(path) == Settings(games=500, seat_layers=(16, 8), all_faces=True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("record 1", "record 6", "line 1: .* version 6"),
        ("seed: 7", "forfeit: crash", "line 3: a forfeit needs a line such as"),
        ("seed: 7", "forfeit: crsh", "line 3: .* did you mean .crash."),
        ("seed: 7", "resigned: red", "red is named above"),
        ("seed: 7", "helped: a bit", "line 3: unknown answer"),
        ("seed: 7", "taken back: 1 1", "line 3: pawn 1 could not move at roll 1"),
        ("seed: 7", "taken back: all", "line 3: expected a roll's number"),
        ("seed: 7", "red name: Ada", "red is named above"),
        ("ludo record", "chess record", "line 1: this is no game record"),
        ("rules: star", "rules: stra", "line 2: .* did you mean 'star'"),
        ("seed:", "sead:", "line 3: .* did you mean 'seed'"),
        ("seed: 7", "seed: -7", "line 3: the seed"),
        ("blue: human", "red: human", "red is named above"),
        ("\n\n", "\n\nblue 7 1\n", "line 9: the die must be"),
        ("\n\n", "\n\nyellow 3 1\n", "line 9: yellow must play this 3 with -"),
        ("\n\n", "\n\nblue 3 -\n", "line 9: it is yellow's turn"),
        ("\n\n", "\n\nyellow\n", "line 9: expected a colour"),
        ("end\n", "", "cut short"),
        (RECORD, " \n", "is empty"),
        ("\n\n", "\n" + "x\n" * 30_000, "at most 20,000 lines"),
        ("\n\n", " " * 2**20, "at most 1,048,576 characters"),
    ],
    ids=range(21),
)
def test_a_bad_record_names_the_line_and_the_cause(old, new, cause):
    with pytest.raises(FileError, match=cause):
        Record.parse(RECORD.replace(old, new))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("lerning_rate = 1", "line 2: .* did you mean 'learning_rate'"),
        ("games = 1.5", "line 2: games must be a whole number"),
        ("td_lambda = nan", "line 2: td_lambda must be a number from 0 to 1"),
        ("player_weights = [0, 0, 0]", "line 2: .* not all be zero"),
        ("seat_layers = 64", "line 2: .* a list"),
        ("[train]", "line 2: unknown setting"),
        ("games 5", "line 2"),
        ("x = " + "[" * 5000, "not valid TOML"),
        ("#" * 2**20, "larger than the limit"),
    ],
    ids=range(9),
)
def test_a_bad_setting_names_the_line_and_the_cause(line, cause, tmp_path):
    (tmp_path / "a.toml").write_text(f"seed = 1\n{line}\n", encoding="utf-8")
    with pytest.raises(FileError, match=cause):
        Settings.load(tmp_path / "a.toml")


def mutations(text):
    pieces = st.text(max_size=4) | st.sampled_from(
        [*text.split(), "9" * 5000, '"', "\n", "²", "-1"]
    )
    edits = st.lists(st.tuples(st.integers(0, len(text)), st.integers(0, 6), pieces), max_size=3)

    def apply(changes):
        result = text
        for start, length, piece in changes:
            result = result[:start] + piece + result[start + length :]
        return result

    return edits.map(apply) | st.text()


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (Position, "red=y,3,17,h green=0,0,y,y turn=red sixes=0"),
        (Rules, "open,blocks,pawns=2"),
        (Record, "\n".join([*RECORD.splitlines()[:16], "end"])),
    ],
    ids=["position", "rules", "record"],
)
@given(data=st.data())
@pytest.mark.usefixtures("size")
def test_fuzzed_text_parses_back_or_raises_our_error(kind, text, data):
    try:
        parsed = kind.parse(data.draw(mutations(text)))
    except LudoError:
        return
    assert kind.parse(str(parsed)) == parsed


@given(data=mutations(TOML).map(str.encode) | st.binary())
@pytest.mark.usefixtures("size")
def test_fuzzed_settings_load_back_or_raise_our_error(data, tmp_path):
    path = tmp_path / "a.toml"
    path.write_bytes(data)
    try:
        loaded = Settings.load(path)
    except LudoError:
        return
    path.write_text(loaded.to_toml(), encoding="utf-8")
    assert Settings.load(path) == loaded


@given(data=st.data())
@pytest.mark.usefixtures("size")
def test_fuzzed_weights_play_or_raise_our_error(data, tmp_path):
    damaged = bytearray((FIXTURES / "run-1/agent.safetensors").read_bytes())
    damaged[data.draw(st.integers(0, 700))] = data.draw(st.sampled_from(b'019-"[{,:.eFI\x00\xff'))
    (tmp_path / "agent.safetensors").write_bytes(damaged)
    with suppress(FileError):
        assert load(tmp_path).choose("star", [Rules().start()], [6])[0] in range(4)


def test_a_record_round_trips_and_its_dice_go_on():
    game = random_game(rolls=80)
    game.roll()
    names = {0: ' "odd"\n\x1b[31m', 1: "José: #1", 2: ""}
    record = Record.parse(str(Record.of(game, names)))
    assert record.players == (*names.values(), "human")
    assert vars(record.replay()) == vars(game)


def test_a_gif_has_a_frame_for_each_move(tmp_path):
    record = Record.parse(RECORD)
    record.save_gif(tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 1 + sum(pawn is not None for *_, pawn in record.rolls)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


def damaged_files(form, path):
    tensors, details = form.read(path)
    name = next(name for name in tensors if "seat.0.bias" in name)
    return {
        "is empty": b"",
        "cut short": path.read_bytes()[:-9],
        "no safetensors file": pickle.dumps(Trap()),
        "but no Ludo": safetensors.numpy.save(tensors),
        "it holds a 'table'": TensorFormat("table").pack(tensors, details),
        "has version 9": TensorFormat(form.kind, (dict,) * 8).pack(tensors, details),
        "NaN": form.pack(tensors | {name: tensors[name] * np.nan}, details),
        "damaged": form.pack(tensors | {name: tensors[name][1:]}, details),
        "is damaged": form.pack(tensors, {}),
    }


@pytest.mark.parametrize("name", ["agent.safetensors", "state.safetensors"])
@pytest.mark.slow
def test_damaged_weights_and_runs_are_explained_and_kept(name, tmp_path):
    path = shutil.copytree(FIXTURES / "run-1", tmp_path / "run") / name
    is_run = name.startswith("state")
    for cause, data in damaged_files(checkpoint.FORMAT if is_run else weights.FORMAT, path).items():
        path.write_bytes(data)
        with pytest.raises(FileError, match=cause):
            train(path.parent, resume=True) if is_run else load(path)
        assert path.read_bytes() == data


def test_a_locks_file_is_never_removed_once_another_could_hold_it(tmp_path, monkeypatch):
    def release_and_let_another_in(lock, *arguments, **keywords):
        original(lock, *arguments, **keywords)
        if lock is not rival and not rival.is_locked and not taken:
            taken.append(rival.acquire())

    path, taken = tmp_path / "a.lock", []
    rival, original = filelock.FileLock(path, timeout=0), filelock.FileLock.release
    with monkeypatch.context() as patch, locked(path, "busy"):
        patch.setattr(filelock.FileLock, "release", release_and_let_another_in)
    with pytest.raises(FileError, match=r"busy\. If that is not so, .* delete .*a\.lock"):
        locked(path, "busy").__enter__()
    rival.release()
