import collections
import functools
import json
import platform
import re
import signal
import subprocess
import sys
import time
import types
from importlib import metadata

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import ROOT, SHORT, TINY, decisions, long, needs_posix, python
from ludo_agents import arena, load
from ludo_agents.players.lapses import Lapses
from ludo_agents.value.encoders import Encoder
from ludo_agents.value.modules import Scorer
from ludo_agents.value.network import Network
from ludo_agents.value.search import Expectimax, with_every_face
from ludo_env import FileError, LudoError
from ludo_env.batch import States
from ludo_env.engine import core
from ludo_train import Settings, train
from ludo_train.experience.sources import source_of_lessons
from ludo_train.experience.targets import lambda_returns, with_targets
from ludo_train.learning.learner import Learner
from ludo_train.learning.model import Model
from ludo_train.runs import checkpoint, folders, provenance
from ludo_train.settings.setups import openings
from ludo_train.workers.signals import SIGNALS, StopRequests

pytestmark = pytest.mark.slow


def played(settings, evaluator, opponents=()):
    """The lessons of one round, in the order of play."""
    source = source_of_lessons(settings, np.random.default_rng(0), opponents)
    return with_targets(source.play(evaluator))


def weights(folder):
    return (folder / "agent.safetensors").read_bytes()


def test_a_very_short_run_learns(tmp_path, size):
    settings = TINY | {"seat_layers": [32], "table_layers": [32], "sample": 0.25, "eval_games": 40}
    settings["games"], games, least = size((1000, 300, 0.6), long=(2500, 1000, 0.7))
    train(tmp_path, settings)
    early, late = (
        arena([agent, "random", "random", "random"], "star", games)["agents"][0]["win_rate"]
        for agent in (tmp_path / "earlier" / "10.safetensors", tmp_path)
    )
    assert late > max(least, early + 0.1)
    log = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert set(log.Tags()["scalars"]) == {
        "loss",
        "games_per_second",
        "win_rate/random",
        "win_rate/heuristic",
    }
    assert log.Scalars("win_rate/random")[-1].value > least - 0.1
    assert Settings.load(tmp_path / "settings.toml") == Settings(**settings)


@pytest.mark.parametrize(
    "switches", [["all_faces", "rough_gradients"], long(["all_faces"]), long(["rough_gradients"])]
)
def test_it_learns_with(switches, tmp_path):
    duel = {"seat_layers": [16], "table_layers": [16], "rules": "star", "players": 2, "sample": 0.5}
    switched_on = dict.fromkeys(switches, True)
    train(tmp_path, TINY | duel | switched_on | {"games": 400, "parallel_games": 64})
    early, late = (
        arena([agent, "random"], "star", 400)["agents"][0]["win_rate"]
        for agent in (tmp_path / "earlier" / "10.safetensors", tmp_path)
    )
    assert late > max(0.72, early + 0.05)


def test_with_all_faces_a_target_is_the_mean_over_the_faces_of_the_best_move():
    settings = Settings(parallel_games=16, round_rolls=150, all_faces=True, td_lambda=0)
    exact, quick = (load("hard-1").evaluator for _ in range(2))
    quick.rough = True  # as the trainer sets it
    states, targets, *_ = played(settings, quick)
    gaps = np.abs(targets - Expectimax(exact, 1)(states))
    # Where two moves are equal for the mover, rounding may choose either.
    assert gaps[np.arange(len(states)), states.turn].max() < 1e-4
    assert np.quantile(gaps, 0.99) < 1e-4


@pytest.mark.parametrize(("rough", "precision"), [(False, "highest"), (True, "medium")])
def test_rough_gradients_round_the_backward_pass_alone(rough, precision, tmp_path, monkeypatch):
    def noting(name):
        return lambda *_: seen[name].add(torch.get_float32_matmul_precision())

    def learn(self, *arguments):
        hooks = [
            self.model.register_forward_hook(noting("forward")),
            self.model.seat[0].weight.register_hook(noting("backward")),
            self.optimizer.register_step_pre_hook(noting("step")),
        ]
        loss = original(self, *arguments)
        for hook in hooks:
            hook.remove()
        return loss

    seen, original = collections.defaultdict(set), Learner.learn
    monkeypatch.setattr(Learner, "learn", learn)
    train(tmp_path, TINY | {"games": 1, "rough_gradients": rough})
    noting("afterwards")()
    exact, rounded = {"highest"}, {precision}
    assert seen == {"forward": exact, "backward": rounded, "step": rounded, "afterwards": exact}


@pytest.mark.parametrize("extra", [{}, long({"all_faces": True, "optimizer": "adam"})])
def test_a_run_bounded_by_games_repeats_exactly(tmp_path, extra):
    for name, seed, save_seconds in (("a", 1, 20), ("b", 1, 0), ("c", 2, 20)):
        settings = {"games": 40, "rules": SHORT, "seed": seed, "save_seconds": save_seconds}
        train(tmp_path / name, TINY | extra | settings)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_lambda_returns():
    ahead, reached = np.array([[0.5, 0.7, 0.2], [0.6, 1.0, 0.3]])[:, :, None, None]
    targets = lambda_returns(ahead, reached, np.array([[0.5], [0], [0.5]]))
    assert targets.ravel() == pytest.approx([0.5 + 0.5 * (0.7 - 0.6), 0.7, 0.2])


def test_with_lambda_one_every_target_is_the_games_result():
    settings = Settings(parallel_games=16, round_rolls=700, td_lambda=1, explore=0, short_share=1)
    states, targets, *_ = played(settings, load("easy").evaluator)
    assert targets[:16].max(axis=1) == pytest.approx(1)
    assert states.seated[np.arange(16), targets[:16].argmax(axis=1)].all()


def test_self_play_covers_every_rule_set_table_and_length():
    states, odds = openings(Settings())
    kinds = {(s[core.RULES] & 15, s[core.SEATED], s[core.PAWNS]) for s in states[odds > 0]}
    assert len(kinds) == 16 * 3 * 4
    assert odds[states[:, core.PAWNS] < 4].sum() == pytest.approx(Settings().short_share)


@pytest.mark.parametrize("layers", [((64,), (128, 32)), ((70, 9), (5,))])
def test_numpy_gives_pytorchs_chances(layers):
    torch.manual_seed(0)
    model = Model(*layers)
    for parameter in model.parameters():
        parameter.data *= 4
    states = States.concatenate(States.of("star", decisions("star", n)[0]) for n in (2, 3, 4))
    scorer = Scorer(model, Encoder("features"), False)
    expected = scorer(states)
    assert expected[:, 0].std() > 0.1
    assert Network(scorer.tensors(), 1)(states) == pytest.approx(expected, abs=1e-5)
    assert model(torch.zeros(0, 4, 192)).shape == (0, 4)


def test_resuming_goes_on_with_optimiser_and_counters(tmp_path):
    first = train(tmp_path, TINY | {"games": 30})
    before = weights(tmp_path), folders.read_checkpoint(tmp_path).tensors
    assert train(tmp_path, resume=True) == first
    after = folders.read_checkpoint(tmp_path).tensors
    assert weights(tmp_path) == before[0]
    assert all(np.array_equal(after[name], tensor) for name, tensor in before[1].items())

    second = train(tmp_path, {"games": 80}, resume=True)
    assert second["games"] >= 80
    assert second["curve"][: len(first["curve"])] == first["curve"]
    assert (
        folders.read_checkpoint(tmp_path).tensors["optimizer.0.step"]
        == second["updates"]
        > first["updates"]
    )
    with pytest.raises(LudoError, match="the run has seed = 0"):
        train(tmp_path, {"seed": 5}, resume=True)


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_signal_saves_and_says_how_to_go_on(number, tmp_path, ludo, monkeypatch):
    def interrupted(self, *arguments):
        if self.updates == 2:
            signal.raise_signal(number)
        return learn(self, *arguments)

    learn = Learner.learn
    monkeypatch.setattr(Learner, "learn", interrupted)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(Settings(**TINY).to_toml(), encoding="utf-8")
    before = signal.signal(
        number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL
    )
    try:  # a job in the background begins with Ctrl-C ignored
        status, out, _ = ludo("train", "--out", "run", "--config", "tiny.toml")
    finally:
        signal.signal(number, before)
    assert (status, "ludo train --out run --resume" in out) == (128 + number, True)
    assert folders.read_checkpoint(tmp_path / "run").counters.updates == 3


def test_a_signal_that_waited_for_the_save_is_then_passed_on():
    heard = []
    before = signal.signal(signal.SIGTERM, lambda number, frame: heard.append(number))
    try:
        with StopRequests() as requests:
            requests.can_wait = True
            signal.raise_signal(signal.SIGTERM)
            assert (requests.has_one, heard) == (True, [])
    finally:
        signal.signal(signal.SIGTERM, before)
    assert heard == [signal.SIGTERM]


@needs_posix
@pytest.mark.long
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_run_and_then_ends_the_program(tmp_path, number):
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    script += f"from ludo_train import train\nfor run in 'ab': train(run, {TINY})"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None and not (tmp_path / "a/tensorboard").exists():
                time.sleep(0.05)
            process.send_signal(number)
            assert process.wait(60) == -number
        finally:
            process.kill()
    assert folders.read_checkpoint(tmp_path / "a").counters.rounds > 0
    assert not (tmp_path / "b").exists()


def test_extending_a_run_keeps_every_earlier_player(tmp_path):
    train(tmp_path, TINY | {"games": 150, "rules": SHORT})
    kept = {path.read_bytes() for path in (tmp_path / "earlier").iterdir()} | {weights(tmp_path)}
    train(tmp_path, {"games": 300}, resume=True)
    assert kept < {path.read_bytes() for path in (tmp_path / "earlier").iterdir()}


def test_the_log_never_runs_ahead_of_the_checkpoint(tmp_path, monkeypatch):
    def killed(self, *arguments):
        if self.updates == 30:
            raise KeyboardInterrupt
        return learn(self, *arguments)

    learn = Learner.learn
    monkeypatch.setattr(Learner, "learn", killed)
    monkeypatch.setattr("ludo_train.runs.monitor.LOG_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, TINY | {"games": 800})
    points = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("loss")
    assert 0 < len(points) == folders.read_checkpoint(tmp_path).counters.rounds < 30


def test_a_checkpoint_of_any_size_can_be_read(tmp_path):
    path = tmp_path / "large.safetensors"
    path.write_bytes(checkpoint.FORMAT.pack({"zeros": np.zeros(257 << 18, np.float32)}, {}))
    assert checkpoint.FORMAT.read(path)[0]["zeros"].nbytes > 256 << 20
    path.unlink()


def test_it_never_overwrites(tmp_path):
    train(tmp_path / "run", TINY | {"games": 1})
    before = weights(tmp_path / "run")
    with pytest.raises(FileError, match="already holds a run"):
        train(tmp_path / "run", TINY | {"games": 1})
    with pytest.raises(FileError, match="not empty"):
        train(tmp_path, TINY | {"games": 1})
    with pytest.raises(FileError, match="no run to resume"):
        train(tmp_path / "none", resume=True)
    with folders.claimed(tmp_path / "run"), pytest.raises(FileError, match="another process"):
        train(tmp_path / "run", resume=True)
    assert weights(tmp_path / "run") == before
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_run_that_diverges_stops_with_its_last_good_weights(tmp_path):
    with pytest.raises(LudoError, match="diverged"):
        train(tmp_path, TINY | {"games": 10**6, "learning_rate": 1e8, "save_seconds": 0})
    chances = load(tmp_path).win_chances("star", decisions("star")[0][:5])
    assert chances == pytest.approx(0.25, abs=0.2)


def test_nan_in_mid_run_is_never_saved(tmp_path, monkeypatch):
    learn = Learner.learn

    def poisoned(self, *arguments):
        loss = learn(self, *arguments)
        if self.updates == 5:
            self.model.seat[0].bias.data[0] = torch.nan
        return loss

    monkeypatch.setattr(Learner, "learn", poisoned)
    with pytest.raises(LudoError, match="diverged"):
        train(tmp_path, TINY | {"games": 10**6, "save_seconds": 0})
    assert folders.read_checkpoint(tmp_path).counters.updates == 4


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_refused(tmp_path):
    with pytest.raises(LudoError, match="no CUDA GPU"):
        train(tmp_path, {"device": "cuda"})


def test_without_pytorch_it_says_what_to_install(tmp_path):
    script = """
import sys
sys.modules["torch"] = None
from ludo_cli.main import main
sys.stderr = sys.stdout
assert main(["train", "--out", "run"]) == 1
assert main(["play", "--players", "2", "--level", "hard"]) == 0
"""
    assert "pip install torch tensorboard" in python("-c", script, cwd=tmp_path, input="1\nq\n")


def test_flags_win_over_the_file(tmp_path, ludo):
    config = tmp_path / "réglages du jeu.toml"
    config.write_text(Settings(**TINY, minutes=9, seed=4).to_toml(), encoding="utf-8")
    status, out, _ = ludo(
        "train", "--out", tmp_path / "run", "--config", config, "--games", 1, "--table-layers", 4, 4
    )
    assert (status, "ludo play --level" in out) == (0, True)
    expected = Settings(**TINY | {"table_layers": (4, 4)}, games=1, seed=4)
    assert Settings.load(tmp_path / "run/settings.toml") == expected


@pytest.mark.parametrize("level", ["easy", "normal", "hard"])
def test_each_shipped_level_has_its_recipe_and_record(level):
    recipe = Settings.load(ROOT / f"checkpoints/{level}.toml")
    record = json.loads((ROOT / f"checkpoints/{level}.json").read_text(encoding="utf-8"))
    agent = load(f"{level}-1")
    (network,), lapses = agent.evaluator.parts, agent.lapses or Lapses()
    assert (lapses, record["seed"], record["finished"]) == (recipe.lapses, recipe.seed, True)
    assert tuple(bias.size for _, bias in network.seat) == recipe.seat_layers
    assert record["results"]
    assert not any("dirty" in commit for commit in record["commits"])


def test_with_all_faces_an_opponents_own_move_counts_and_its_luck_is_taken_out():
    table = {"rules": "star", "players": 2, "parallel_games": 16, "round_rolls": 80}
    settings = Settings(**table, all_faces=True, td_lambda=0)
    judge = load("hard-1").evaluator
    states, targets, ours, _ = played(settings, judge, [load("random")])
    movers = np.arange(len(states)), states.turn
    lost = (Expectimax(judge, 1)(states) - targets)[movers]  # beside the best move at every face
    assert np.abs(lost[ours[movers]]).max() < 1e-9
    assert (lost[~ours[movers]].min() > -1e-9, lost[~ours[movers]].mean() > 0.002) == (True, True)


@pytest.mark.parametrize("name", ["normal-1", "hard-2"])
def test_the_rough_path_gives_the_exact_ones_values_to_four_places(name):
    positions = States.concatenate(States.of("star", decisions("star", n)[0]) for n in (2, 4))
    after = with_every_face(positions).afterstates(passes=True).after
    exact, rough = (load(name).evaluator for _ in range(2))
    rough.rough = True
    assert 0 < np.abs(rough(after) - exact(after)).max() < 1e-4


def test_seeds_are_evaluated_at_the_same_games(tmp_path):
    settings = TINY | {"games": 95, "eval_games": 2, "rules": "pawns=1", "players": 2}
    runs = [train(tmp_path / str(seed), settings | {"seed": seed}) for seed in (1, 2)]
    marks = [10, 19, 29, 38, 48, 57, 67, 76, 86, 95]
    assert runs[0]["games"] != runs[1]["games"]
    for seed, result in enumerate(runs, 1):
        log = EventAccumulator(str(tmp_path / f"{seed}/tensorboard")).Reload()
        assert [point["games"] for point in result["curve"]] == marks
        assert [point.step for point in log.Scalars("win_rate/random")] == marks


def test_a_tenths_player_has_learned_from_no_later_game(tmp_path):
    seen, states = [], States.of("star", decisions("star")[0][::20])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ludo_train.runs.monitor.LOG_SECONDS", 0)
        train(tmp_path, TINY | {"games": 100}, callback=seen.append)
    latest = [now for now in seen if now.games < 50][-1].player.values(states)
    assert np.array_equal(load(tmp_path / "earlier/50.safetensors").values(states), latest)
    assert (tmp_path / "earlier/100.safetensors").read_bytes() == weights(tmp_path)


def test_a_run_records_what_it_was_made_with(tmp_path):
    train(tmp_path, TINY | {"games": 1})
    train(tmp_path, {"games": 30}, resume=True)
    (used,) = json.loads((tmp_path / "record.json").read_bytes())["software"]
    assert (used["torch"], used["python"]) == (torch.__version__, platform.python_version())
    assert used["ludo-env"] == metadata.version("ludo-env")
    assert platform.machine() in used["processor"]


def test_a_copy_without_git_knows_its_origin_or_its_hash(monkeypatch):
    def commit(origin):
        package = types.SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
        monkeypatch.setattr(metadata, "distribution", lambda name: package)
        return provenance.source_commit.__wrapped__()

    monkeypatch.setenv("PATH", "")
    assert commit({"vcs_info": {"commit_id": "f63fa60" * 5}}) == "f63fa60f63fa"
    assert re.fullmatch("source-[0-9a-f]{12}", commit(None))


@pytest.mark.skipif(not hasattr(torch.backends.mkldnn, "matmul"), reason="PyTorch is too old")
def test_rough_gradients_beside_the_newer_way_to_set_precision(tmp_path, request):
    cuda = torch.backends.cuda.matmul
    request.addfinalizer(functools.partial(setattr, cuda, "fp32_precision", cuda.fp32_precision))
    cuda.fp32_precision = "tf32"
    before = torch.backends.mkldnn.matmul.fp32_precision
    assert train(tmp_path, TINY | {"games": 1, "rough_gradients": True})["finished"]
    assert torch.backends.mkldnn.matmul.fp32_precision == before


def test_an_update_steps_only_the_part_that_its_batch_is_for(tmp_path):
    mix = {"rules": ["star"], "players": [2, 2, 2, 4], "parallel_games": 32, "batch": 64}
    settings = {"init": "hard", "workers": 1, "eval_games": 0, "games": 1, "round_rolls": 8}
    result = train(tmp_path, settings | mix, callback=lambda now: True)
    state = folders.read_checkpoint(tmp_path).part("optimizer")
    four, two = sorted({int(steps) for name, steps in state.items() if name.endswith(".step")})
    assert (four + two, 2 * four < two) == (result["updates"], True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_weights_beyond_the_limit_on_address_space_are_refused(tmp_path):
    with (tmp_path / "large.safetensors").open("wb") as file:
        file.truncate(1 << 30)
    script = """
import sys, psutil, ludo_cli.commands.arena
from ludo_cli.main import main
process, sys.stderr = psutil.Process(), sys.stdout
process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + (1 << 29), -1))
main(["arena", "large.safetensors", "random"])
"""
    assert "needs about 2,048 MiB of memory" in python("-c", script, cwd=tmp_path)
