"""Exported players: the file gives our chances, and what cannot be exported is refused."""

import json
import re
import shlex

import numpy as np
import onnx
import onnxruntime
import pytest

from helpers import EVERY_HOUSE_RULE, FIXTURES, first, long, sample
from ludo_agents import export, load
from ludo_agents.players.lapses import Lapses
from ludo_agents.players.trained import Weights
from ludo_agents.value.encoders import Encoder
from ludo_agents.value.pairs.layout import ROWS
from ludo_agents.value.weights import Design
from ludo_cli.main import parser_of
from ludo_env import AgentError, FileError, LudoError
from ludo_env.batch import BatchEnv, States
from ludo_env.engine.board import SEATINGS

pytestmark = pytest.mark.slow
SWIFT = load("swift")


def session(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def chances(runtime, states):
    inputs = {name: getattr(states, name) for name in ("pawns", "turn", "sixes")}
    return runtime.run(["chances"], inputs)[0]


def rolls_from_play(rules, seats, count):
    """From all through random games. Every roll that can win is among them."""
    envs = BatchEnv(max(count // 200, 2), rules, seats, seed=1)
    step = envs.reset()
    random = np.random.default_rng(1)
    seen = []
    for _ in range(600):
        seen.append(envs.states())
        step = envs.step(sample(step.action_mask, random))
    rolls = States.concatenate(seen)
    after, origins, _ = rolls.afterstates()
    winning = origins[after.winners.any(axis=1)]
    assert len(winning)
    return rolls[np.union1d(random.choice(len(rolls), count, replace=False), winning)]


def require_the_same_play(runtime, agent, rolls):
    after, origins, pawns = rolls.afterstates()
    theirs = chances(runtime, after)
    assert theirs.dtype == np.float32
    assert np.abs(theirs - agent.values(after)).max() < 1e-5
    by_pawn = np.full((len(rolls), 4), -1.0)
    by_pawn[origins, pawns] = theirs[np.arange(len(after)), rolls.turn[origins]]
    ours = agent.move_chances(rolls)
    rows = np.arange(len(rolls))
    assert (ours[rows, agent.moves(rolls)] - ours[rows, by_pawn.argmax(axis=1)]).max() < 1e-6


@pytest.mark.parametrize("preset", ["classic", long("star"), "open"])
def test_one_file_plays_as_swift_in_every_seating(preset, tmp_path, size):
    export("swift", tmp_path / "swift.onnx", rules=preset)
    assert (tmp_path / "swift.onnx").stat().st_size < 5 * 10**6
    runtime = session(tmp_path / "swift.onnx")
    for seats in SEATINGS:
        require_the_same_play(
            runtime, SWIFT, rolls_from_play(preset, seats, size(200, long=10_000))
        )


@pytest.mark.parametrize(
    ("rules", "players"),
    [("star,teams", 4), (EVERY_HOUSE_RULE, 4), ("classic,pawns=2,entry=one_or_six", 3)],
)
def test_house_rules_teams_and_short_games(rules, players, tmp_path):
    export("swift", tmp_path / "swift.onnx", rules=rules)
    runtime = session(tmp_path / "swift.onnx")
    require_the_same_play(runtime, SWIFT, rolls_from_play(rules, players, 300))


def own_network(path, widths, best_response=False, lapses=Lapses()):  # noqa: B008
    random = np.random.default_rng(0)
    tensors = {"pairs": random.integers(-9, 10, (ROWS, 5)).astype(np.int8)}
    for depth, (inputs, outputs) in enumerate(zip([20, *widths], [*widths, 4], strict=True)):
        weights = random.integers(-1500, 1500, (outputs, inputs))
        tensors[f"table.{depth}.weight"] = weights.astype(np.int16)
        tensors[f"table.{depth}.bias"] = random.integers(-9999, 9999, outputs).astype(np.int32)
    design = Design(Encoder("pairs"), best_response=best_response)
    path.write_bytes(Weights(tensors, design, lapses).packed())
    return path


@pytest.mark.parametrize(
    ("widths", "best_response", "rules"),
    [([7], False, "open"), ([12, 6], True, "star"), ([8], True, "star,teams")],
)
def test_any_network_of_pairs(widths, best_response, rules, tmp_path):
    weights = own_network(tmp_path / "own.safetensors", widths, best_response)
    export(weights, tmp_path / "own.onnx", rules=rules, players=4)
    rolls = rolls_from_play(rules, 4, 300)
    assert load(weights).values(rolls).std() > 0.02
    require_the_same_play(session(tmp_path / "own.onnx"), load(weights), rolls)


def test_the_file_is_standard_and_describes_itself(ludo, tmp_path):
    path = tmp_path / "swift.onnx"
    status, out, _ = ludo("export", "swift", path, "--rules", "star", "--players", 2)
    assert (status, "for the rules star" in out) == (0, True)
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in model.graph.node} == {""}
    assert len({node.name for node in model.graph.node}) == len(model.graph.node)
    runtime = session(path)
    assert [(item.name, item.shape, item.type) for item in runtime.get_inputs()] == [
        ("pawns", ["rows", 4, 4], "tensor(int64)"),
        ("turn", ["rows"], "tensor(int64)"),
        ("sixes", ["rows"], "tensor(int64)"),
    ]
    about = runtime.get_modelmeta().custom_metadata_map
    told = [about[key] for key in ("version", "agent", "rules", "players")]
    assert told == ["1", "swift-1", "star", "[2]"]
    assert json.loads(about["switches"])["home_bonus"] is True
    assert "56 home" in about["pawns"]
    assert chances(runtime, States.concatenate([])).shape == (0, 4)


def test_what_the_file_cannot_judge_is_nan(tmp_path):
    export("swift", tmp_path / "swift.onnx", players=2)
    pawns = np.tile([[3, 9, -1, -1], [56] * 4], (6, 2, 1))
    turn = np.zeros(6, np.int64)
    sixes = np.zeros(6, np.int64)
    pawns[1, 1] = -1  # a third player
    pawns[2, 0, 0] = 57
    pawns[3, 0, 0] = -2
    turn[4] = -1
    sixes[5] = 3
    inputs = {"pawns": pawns, "turn": turn, "sixes": sixes}
    (found,) = session(tmp_path / "swift.onnx").run(None, inputs)
    assert found[0].sum() == pytest.approx(1)
    assert np.isnan(found[1:]).all()


@pytest.mark.parametrize(
    ("agent", "why", "teacher"),
    [
        ("hard", "no network of pairs", "hard"),
        ("swift+1", "it searches", "swift+1"),
        ("skill:40", "its lapses", "skill:40"),
        ("heuristic", "no values to learn from", "hard"),
        (first, "no values to learn from", "hard"),
    ],
)
def test_a_refusal_has_the_command_that_teaches(agent, why, teacher, tmp_path):
    with pytest.raises(AgentError, match=why) as refusal:
        export(agent, tmp_path / "out.onnx", rules="star")
    (flags,) = re.findall("run  ludo train (.*)  and", str(refusal.value))
    command = parser_of("train").parse_args(shlex.split(flags))
    assert (command.teacher, command.encoder) == (teacher, "pairs")
    assert list(tmp_path.glob("*.onnx")) == []


def test_bad_arguments(tmp_path, monkeypatch):
    weights = own_network(tmp_path / "own.safetensors", [4])
    with pytest.raises(LudoError, match=r"must end in \.onnx"):
        export(weights, weights)
    with pytest.raises(LudoError, match="four"):
        export("swift", tmp_path / "a.onnx", rules="star,teams", players=2)
    with pytest.raises(FileError, match="cannot write"):
        export("swift", tmp_path / "missing" / "a.onnx")
    monkeypatch.setattr("ludo_agents.exporting.file.find_spec", lambda name: None)
    with pytest.raises(LudoError, match="pip install onnx"):
        export("swift", tmp_path / "a.onnx")


def test_version_1_of_an_exported_player():
    runtime = session(FIXTURES / "exported-1.onnx")
    assert runtime.get_modelmeta().custom_metadata_map["version"] == "1"
    player = load(FIXTURES / "3419bd8" / "run")
    require_the_same_play(runtime, player, rolls_from_play("star", 2, 100))
