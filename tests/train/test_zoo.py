"""What was trained is what loads, or the model is refused before its run begins."""

import numpy as np
import pytest
import torch
from torch import nn

from helpers import ROOT, decisions, long
from ludo_agents import load
from ludo_agents.value.weights import FILE_NAME, pack_weights, read_weights
from ludo_env import AgentError, LudoError
from ludo_env.batch import States
from ludo_train import train
from ludo_train.runs import folders
from train import zoo

pytestmark = pytest.mark.slow

SHORT = {"rules": "pawns=2,entry=any", "players": 2, "games": 16, "eval_games": 0, "workers": 1}
SHORT |= {
    "parallel_games": 16,
    "round_rolls": 40,
    "batch": 64,
    "sample": 0.2,
    "encoder": zoo.encode,
}
STATES = States.of("star", decisions("star", 2)[0][::5])


def chances(folder, model):
    return load(folder, model=model, encoder=zoo.encode).values(STATES)


def check(folder, model, settings):
    """Train it in one go and in two."""
    seen = []
    train(folder / "whole", settings, model=model, callback=lambda now: seen.append(now.player))
    loaded = load(folder / "whole", model=model, encoder=zoo.encode)
    first, trained = seen[0].values(STATES), seen[-1].values(STATES)
    loaded.values(STATES[::-3])  # playing must not change it
    assert np.array_equal(loaded.values(STATES), trained)
    assert not np.array_equal(first, trained)

    assert not train(folder / "parts", settings, model=model, callback=lambda now: True)["finished"]
    train(folder / "parts", settings, model=model, resume=True)
    whole, parts = (folders.read_checkpoint(folder / name).tensors for name in ("whole", "parts"))
    assert {k: v.tobytes() for k, v in whole.items()} == {k: v.tobytes() for k, v in parts.items()}


@pytest.mark.parametrize("model", zoo.TRAINED)
def test_it_trains_loads_to_the_same_chances_and_resumes(model, tmp_path):
    check(tmp_path, model, SHORT)


@pytest.mark.long
@pytest.mark.gloo
@pytest.mark.parametrize("model", zoo.TRAINED)
def test_it_does_with_two_workers_and_adam(model, tmp_path):
    named = f"{ROOT / 'tests/train/zoo.py'}:{model.__name__}"
    check(tmp_path, named, SHORT | {"workers": 2, "games": 32, "optimizer": "adam"})


@pytest.mark.parametrize(("model", "cause"), zoo.REFUSED.items())
def test_it_is_refused_with_its_cause(model, cause, tmp_path):
    with pytest.raises(AgentError, match=cause):
        train(tmp_path / "run", SHORT, model=model)
    assert not (tmp_path / "run").exists()


def test_an_encoder_that_gives_nan_late_in_a_game_is_named(tmp_path):
    def encode(states):
        return np.where(states.pawns == 40, np.nan, 0).reshape(-1, 16)

    with pytest.raises(AgentError, match=r"the encoder gives NaN .* for red=.*40"):
        train(tmp_path / "run", SHORT | {"encoder": encode}, model=zoo.plain)
    assert not (tmp_path / "run").exists()


def test_a_model_that_cannot_be_sent_leaves_no_folder(tmp_path):
    model = zoo.plain()
    model.note = type("Note", (), {"__deepcopy__": lambda *_: 0, "__reduce__": None})()
    with pytest.raises(LudoError, match="cannot be sent to other workers"):
        train(tmp_path / "run", SHORT | {"workers": 2}, model=model)
    assert not (tmp_path / "run").exists()


def test_state_that_shows_only_later_is_reported_at_the_end(tmp_path):
    def late(layer, values):
        layer.steps = getattr(layer, "steps", 0) + layer.training
        return values * (1 + (layer.steps > 2))

    with pytest.raises(AgentError, match="outside its state_dict"):
        train(tmp_path, SHORT, model=lambda: zoo.with_head(zoo.Holding(late)))


@pytest.mark.parametrize("model", [zoo.compiled, zoo.wrapped])
def test_the_plain_class_loads_a_wrapped_run(model, tmp_path):
    train(tmp_path, SHORT | {"games": 1}, model=model)
    assert read_weights(tmp_path)[1].model == "Sequential"
    assert np.array_equal(chances(tmp_path, zoo.plain), chances(tmp_path, model))


@pytest.mark.parametrize(
    ("model", "prefix"), [(zoo.plain, "_orig_mod."), (zoo.plain, "module."), (zoo.shared_mask, "")]
)
def test_released_files_have_the_wrappers_names_and_no_masks(model, prefix, tmp_path):
    train(tmp_path, SHORT | {"games": 1}, model=model)
    expected, (tensors, design, lapses) = chances(tmp_path, model), read_weights(tmp_path)
    older = {prefix + name: own for name, own in tensors.items() if np.isfinite(own).all()}
    (tmp_path / FILE_NAME).write_bytes(pack_weights(older, design, lapses))
    assert np.array_equal(chances(tmp_path, model), expected)
    if prefix == "module.":
        assert np.array_equal(chances(tmp_path, lambda: nn.DataParallel(model())), expected)


def test_small_steps_add_up_in_16_bits(tmp_path):
    train(tmp_path, SHORT | {"learning_rate": 1e-5}, model=zoo.bfloat16)
    tensors = folders.read_checkpoint(tmp_path).tensors
    gaps = np.abs(tensors["optimizer.0.master"] - tensors["model.0.weight"])
    assert 0 < np.median(gaps) < 1e-4


def test_a_long_side_is_not_rotated(tmp_path):
    train(tmp_path, SHORT | {"games": 1}, model=zoo.sparse_gradients)
    state = folders.read_checkpoint(tmp_path).part("optimizer")
    assert ("0.left" in state, state["0.right"].shape) == (False, (4, 4))


@pytest.mark.parametrize(
    ("model", "optimizer"),
    [(None, "soap"), (zoo.batch_norm, "adam"), long(None, "adam"), long(zoo.batch_norm, "soap")],
)
def test_a_programs_default_device_does_not_reach_the_run(model, optimizer, tmp_path):
    settings = SHORT | {"optimizer": optimizer} | ({} if model else {"encoder": "features"})
    settings |= {"seat_layers": [8], "table_layers": [8]}
    train(tmp_path / "plain", settings, model=model)
    with torch.device("meta"):
        train(tmp_path / "elsewhere", settings, model=model, callback=lambda now: True)
        train(tmp_path / "elsewhere", settings, model=model, resume=True)
    files = [(tmp_path / name / FILE_NAME).read_bytes() for name in ("plain", "elsewhere")]
    assert files[0] == files[1]
