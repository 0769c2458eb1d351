"""The network of pairs: its integers in both tiers, its gradient, and its training."""

import numpy as np
import pytest
import torch

from helpers import EVERY_HOUSE_RULE, TINY, decisions
from ludo_agents import arena, load
from ludo_agents.catalog import as_judge
from ludo_agents.value.evaluator import chances, in_order_of_play
from ludo_agents.value.pairs.layout import ROWS, rows_to_add
from ludo_agents.value.pairs.network import PairNetwork
from ludo_agents.value.weights import read_weights
from ludo_env import LudoError
from ludo_env.batch import States
from ludo_env.engine import core
from ludo_env.support import jit
from ludo_train import Settings, train
from ludo_train.experience.teacher import labelled
from ludo_train.learning import pooling
from ludo_train.learning.losses import loss_of
from ludo_train.learning.pair_model import PairModel
from ludo_train.settings.setups import openings

pytestmark = pytest.mark.slow
SETUPS = [("star", 4), ("classic,pawns=3", 3), ("open", ["red", "blue"]), (EVERY_HOUSE_RULE, 4)]
PAIRS = TINY | {"encoder": "pairs", "teacher": "hard", "rules": "star", "players": 2}


@pytest.fixture(scope="module")
def states():
    return States.concatenate(States.of(own[0], decisions(*own)[0][::9]) for own in SETUPS)


def model_of(*layers):
    torch.manual_seed(0)
    model = PairModel(*layers)
    torch.nn.init.normal_(model.own, std=0.5)
    return model


@pytest.mark.parametrize("layers", [([32], [64]), ([5], [7, 3]), ([40], [33])])
def test_both_tiers_give_the_same_bits_and_pytorch_nearly(layers, states):
    model = model_of(*layers)
    network = PairNetwork(model.player(), False, ())
    compiled = network(states)
    with jit.force(compiled=False):
        assert np.array_equal(network(states), compiled)
    assert np.array_equal(network(states[5:9]), compiled[5:9])
    scores = model(torch.from_numpy(rows_to_add(states))).detach().numpy()
    assert chances(states, scores, False) == pytest.approx(compiled, abs=2e-3)
    assert len(np.unique(compiled)) > len(states)


def test_sums_that_overflow_do_so_alike_in_both_tiers(states):
    tensors = model_of([32], [32]).player()
    tensors["pairs"][:], tensors["table.0.weight"][:] = 127, 32767
    network = PairNetwork(tensors, False, ())
    compiled = network(states)
    with jit.force(compiled=False):
        assert np.array_equal(network(states), compiled)


def test_the_kernels_gradient_is_pytorchs(states):
    table, listed = torch.randn(ROWS, 5, requires_grad=True), torch.from_numpy(rows_to_add(states))
    weights = torch.randn(len(states), 4, 5)
    ours, theirs = (way(table, listed) for way in (pooling.pooled, pooling.pooled_by_pytorch))
    assert torch.allclose(ours, theirs, atol=1e-4)
    gradients = (torch.autograd.grad(own, table, weights)[0] for own in (ours, theirs))
    assert torch.allclose(*gradients, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("pairs", lambda table: table[1:], "wrong shape"),
        ("pairs", lambda table: table.astype(np.float32), "do not make a network of pairs"),
        ("table.0.weight", lambda weight: weight[:, 1:], "wrong shape"),
        ("table.1.bias", lambda bias: bias.astype(np.int64), "do not make a network of pairs"),
    ],
)
def test_tensors_that_the_kernel_would_misread_are_refused(name, change, message):
    tensors = model_of([4], [4]).player()
    with pytest.raises(LudoError, match=message):
        PairNetwork(tensors | {name: change(tensors[name])}, False, ())


def test_it_learns_from_a_teacher_and_another_run_goes_on_from_its_file(tmp_path):
    lesson = {"games": 60, "optimizer": "adam", "ranking": 0.2, "contrast": 30}
    train(tmp_path / "first", PAIRS | lesson)
    assert arena([tmp_path / "first", "random"], "star", 400)["agents"][0]["win_rate"] > 0.7
    start = {"init": tmp_path / "first", "games": 1, "learning_rate": 1e-9, "workers": 1}
    train(
        tmp_path / "second", start | {"parallel_games": 8, "rules": "star,pawns=1", "eval_games": 0}
    )
    first, second = (read_weights(tmp_path / name)[0] for name in ("first", "second"))
    assert first["pairs"].dtype == np.int8
    assert all(np.array_equal(first[name], second[name]) for name in first)
    with pytest.raises(LudoError, match="keeps the seat_layers"):
        train(tmp_path / "wider", start | {"seat_layers": [16]})
    with pytest.raises(LudoError, match="one width"):
        train(tmp_path / "deeper", PAIRS | {"seat_layers": [8, 8]})


def test_stages_join_into_parts(tmp_path, ludo, states):
    lines = [
        "[stage.all]",
        "[stage.duel]",
        "seed = 1",
        "[parts]",
        "duel = { players = 2 }",
        "all = {}",
    ]
    shared = Settings(**PAIRS | {"games": 1, "rules": "star,pawns=1"}).to_toml()
    (tmp_path / "recipe.toml").write_text(shared + "\n".join(lines), encoding="utf-8")
    assert ludo("train", "--config", tmp_path / "recipe.toml", "--out", tmp_path / "run")[0] == 0
    whole, rest = (load(tmp_path / name).values(states) for name in ("run", "run/all"))
    assert np.array_equal(whole, rest)  # two neighbours count as three
    duels = States.of("star", decisions("star", 2)[0])
    assert np.array_equal(*(load(tmp_path / name).values(duels) for name in ("run", "run/duel")))


def test_the_ranking_counts_an_error_only_where_moves_are_close():
    def ranking(rows):
        own = found.take(rows)
        wrong = (
            own.targets
            + 0.01 * (np.arange(len(rows)) % 2)[:, None] * (own.scored_seats - 0.25) * 4 / 3
        )
        scores = torch.from_numpy(np.log(in_order_of_play(own.states, wrong))).float()
        high, low = (loss_of(scores, own, False, Settings(ranking=weight)) for weight in (1, 0))
        return float(high - low)

    found = labelled(as_judge("hard"), States.of("star", *decisions("star"))).lessons
    two = np.flatnonzero(np.bincount(found.rolls)[found.rolls] == 2).reshape(-1, 2)
    gaps = np.abs(np.diff((found.targets * found.scored_seats).sum(axis=1)[two]))[:, 0]
    assert ranking(two[gaps < 0.003].ravel()) == pytest.approx(0.06, abs=0.01)
    assert ranking(two[gaps > 0.05].ravel()) < 0.003


def test_two_neighbours_take_their_share_of_the_games_of_three():
    starts, odds = openings(Settings(rules="star", players=[2, 3], neighbour_share=0.2))
    assert dict(zip(starts[:, core.SEATED].tolist(), odds, strict=True)) == {
        0b101: 0.5,
        0b111: 0.4,
        0b11: 0.1,
    }
