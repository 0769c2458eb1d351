"""Players by generation, weights in parts, and the taste for captures."""

import json

import gymnasium
import numpy as np
import pytest

import ludo_agents
from helpers import ROOT, at, decisions
from ludo_agents import load
from ludo_agents.players.lapses import CAPTURE_TASTE, Lapses
from ludo_agents.players.shipped import weights_file
from ludo_agents.players.spec import Spec
from ludo_agents.players.valued import ValueAgent
from ludo_agents.value import parts, weights
from ludo_env import AgentError, FileError, LudoError, Record, Rules
from ludo_env.arrays.states import rows_of
from ludo_env.batch import States
from ludo_env.engine.moves import story
from ludo_env.engine.rules import checked_state
from ludo_env.support import jit
from ludo_train.settings.fields import Settings
from ludo_train.settings.recipe import Recipe

STAR = Rules.preset("star")
CARELESS = Lapses(miss_threat=0.5, miss_capture=0.5, hurry=0.5)
GREEDY = Lapses(capture_taste=1)


def chances(agent, rules=STAR, players=4):
    return load(agent).win_chances(rules, decisions(rules, players)[0][::20])


@pytest.mark.parametrize("level", ["hard", "expert"])
def test_a_bare_name_is_the_newest(level):
    position = [at("red=3,20,y,h blue=0,9,y,y")]
    bare, old, new = (load(level + own).win_chances(STAR, position) for own in ("", "-2", "-3"))
    assert np.array_equal(bare, new)
    assert not np.array_equal(bare, old)


@pytest.mark.parametrize(
    ("text", "players", "red"),
    [
        ("star", 2, 0.27969),
        ("classic", 2, 0.34094),
        ("open", 2, 0.32436),
        ("open,entry=any", 2, 0.41992),
        ("pawns=2", 2, 0.29751),
        ("star", 3, 0.25486),
        ("teams", 4, 0.51621),
        ("classic", 4, 0.24925),
        ("star", 4, 0.24770),
        ("open", 4, 0.21623),
        ("safe_squares", 4, 0.22112),
        ("entry=any", 4, 0.25086),
    ],
)
def test_each_part_of_hard_2_judges_as_it_always_has(text, players, red):
    """If this fails, the change needs a new generation."""
    rules = Rules.parse(text)
    position = decisions(rules, players)[0][30]
    assert load("hard-2").win_chances(rules, [position])[0, 0] == pytest.approx(red, abs=2e-5)


@pytest.mark.parametrize(
    ("text", "players", "red"),
    [
        ("classic", (0, 1), 0.36046),
        ("star", (0, 1), 0.29401),
        ("open", (0, 1), 0.41168),
        ("star", 4, 0.24753),
    ],
)
def test_each_new_part_of_hard_3_judges_as_it_always_has(text, players, red):
    rules = Rules.parse(text)
    position = decisions(rules, players)[0][30]
    assert load("hard-3").win_chances(rules, [position])[0, 0] == pytest.approx(red, abs=2e-5)


@pytest.mark.slow
def test_hards_chance_for_two_neighbours_is_that_of_a_full_rollout():
    position = at("red=21,13,13,35 blue=44,34,26,y turn=red")
    truth = ludo_agents.rollout(STAR, position, games=216, judge="swift")["chances"][0]
    old, new = (load(name).win_chances(STAR, [position])[0, 0] for name in ("hard-2", "hard"))
    assert abs(new - truth) < 0.025 < 0.07 < abs(old - truth)


@pytest.mark.parametrize("text", ["classic", "star,teams", "entry=one_or_six", "entry=any"])
@pytest.mark.slow
def test_normal_2_plays_as_normal_1_unless_pawns_come_out_on_any_roll(text):
    rules = Rules.parse(text)
    positions, dice = (own[:60] for own in decisions(rules))
    old, new, bare = (
        list(load("normal" + own, seed=1).choose(rules, positions, dice))
        for own in ("-1", "-2", "")
    )
    assert bare == new
    assert (old == new) == (text != "entry=any")


@pytest.mark.parametrize("name", ["hard-4", "easy-2", "hard-0"])
def test_a_generation_that_does_not_exist(name):
    with pytest.raises(AgentError, match="unknown agent"):
        load(name)


@pytest.mark.slow(compiled=False)
def test_results_and_records_say_which_generation_played(tmp_path):
    result = ludo_agents.arena(["hard", "hard-1"], "pawns=1", 2, records=tmp_path)
    assert [entry["player"] for entry in result["agents"]] == ["hard-3", "hard-1"]
    assert "hard-3" in Record.load(next(tmp_path.glob("*.ludo"))).players


def test_the_first_part_that_fits_judges():
    conditions = [{"players": 2, "pawns": 2}, {"players": 2}, {"entry": "any", "teams": True}, {}]
    tables = [
        ("star,pawns=2", 2),
        ("star", 2),
        ("teams,entry=any", 4),
        ("teams", 4),
        ("pawns=2", 3),
    ]
    rules = [Rules.parse(text) for text, _ in tables]
    states = States.concatenate(
        [States.of(own, [own.start(table[1])]) for own, table in zip(rules, tables, strict=True)]
    )
    found = parts.rows_by_part(rows_of(states), parts.router(conditions))
    assert {part: rows.tolist() for part, rows in found.items()} == {
        0: [0],
        1: [1],
        2: [2],
        3: [3, 4],
    }


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_two_neighbours_meet_their_own_condition_and_count_as_three(compiled):
    seatings = [(0, 1), (0, 3), (2, 3), (0, 2), (0, 1, 2), (0, 1, 2, 3)]
    rows = rows_of(States.of(STAR, [STAR.start(seats) for seats in seatings]))

    def first_parts_games(condition):
        with jit.force(compiled=compiled):
            return parts.rows_by_part(rows, parts.router([condition, {}]))[0].tolist()

    assert first_parts_games({"neighbours": True}) == [0, 1, 2]
    assert first_parts_games({"players": 3}) == [0, 1, 2, 4]
    assert first_parts_games({"players": 3, "neighbours": False}) == [4]


@pytest.mark.parametrize(
    ("text", "players"),
    [("star", 2), ("open,entry=any", 2), ("star", 3), ("classic", 4), ("open", 4), ("teams", 4)],
)
@pytest.mark.slow
def test_hard_3_is_hard_2_where_it_shares_a_part(text, players):
    rules = Rules.parse(text)
    positions, dice = (items[::5] for items in decisions(rules, players))
    old, new = load("hard-2"), load("hard-3")
    assert np.array_equal(old.win_chances(rules, positions), new.win_chances(rules, positions))
    assert np.array_equal(old.choose(rules, positions, dice), new.choose(rules, positions, dice))


@pytest.mark.parametrize(
    "shared",
    [1, {"0": 1}, {"0": ["hard-9.safetensors", "0"]}, {"0": ["hard-2.json", "0"]}, {"0": [1, 2]}],
)
def test_shared_parts_that_this_release_lacks(shared, tmp_path):
    with weights_file(Spec.parse("easy")) as path:
        tensors, design, lapses = weights.read_weights(path)
    (tmp_path / weights.FILE_NAME).write_bytes(
        weights.pack_weights(tensors, design, lapses, shared)
    )
    with pytest.raises(FileError, match="damaged or from a newer release: its shared parts"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [
        ([{"players": 2}], "last part"),
        ([{"player": 2}, {}], "did you mean 'players'"),
        ([{"blocks": 1}, {}], "blocks cannot be 1"),
        ([{"neighbours": "yes"}, {}], "True or False"),
        ([{"pawns": 5}, {}], "from 1 to 4"),
    ],
)
def test_bad_conditions(conditions, cause):
    with pytest.raises(LudoError, match=cause):
        parts.router(conditions)


def test_each_part_of_hard_judges_as_it_does_alone(tmp_path):
    with weights_file(Spec.parse("hard")) as path:
        tensors, design, lapses = weights.read_weights(path)
    alone = weights.Design(design.encoder)
    for rules, players in ((STAR, 2), (STAR, 3), (Rules.parse("teams"), 4)):
        rows = rows_of(States.of(rules, [rules.start(players)]))
        (part,) = parts.rows_by_part(rows, parts.router(design.parts))
        own = parts.split(tensors, design.parts)[part]
        (tmp_path / "agent.safetensors").write_bytes(weights.pack_weights(own, alone, lapses))
        assert np.array_equal(chances(tmp_path, rules, players), chances("hard", rules, players))
    (tmp_path / "agent.safetensors").write_bytes(weights.pack_weights(own, design, lapses))
    with pytest.raises(FileError, match="no part"):
        load(tmp_path)


def player(lapses):
    return ValueAgent("mine", load("hard-1").evaluator, lapses, seed=1)


@pytest.mark.slow
def test_each_part_has_its_own_lapses_even_in_one_batch():
    tables = [decisions(STAR, players) for players in (2, 4)]
    games = [States.of(STAR, positions).roll(dice)[:150] for positions, dice in tables]
    states, cut = States.concatenate(games), len(games[0])
    both = Lapses.joined([CARELESS, GREEDY], [{"players": 2}, {}])
    careless, greedy, mixed = (
        player(own).moves(states).tolist() for own in (CARELESS, GREEDY, both)
    )
    assert mixed == careless[:cut] + greedy[cut:]
    assert mixed not in (careless, greedy)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "own", "other"), [(2, CARELESS, GREEDY), (4, GREEDY, CARELESS)]
)
def test_an_opponent_in_an_environment_has_the_lapses_of_its_part(players, own, other):
    def history(lapses):
        envs = gymnasium.make_vec("Ludo-v0", 128, players=players, opponents=player(lapses))
        envs.reset(seed=1)
        return [envs.step(np.zeros(128, int))[0]["observation"].tolist() for _ in range(20)]

    both = Lapses.joined([CARELESS, GREEDY], [{"players": 2}, {}])
    assert history(both) == history(own) != history(other)


@pytest.mark.parametrize(
    "exceptions",
    [1, [1], [[{}]], [[{}, 1]], [[1, {}]], [[{"player": 2}, {}]], [[{}, {"hurry": 2}]]],
)
def test_damaged_lapses_of_a_part(exceptions, tmp_path):
    with weights_file(Spec.parse("easy")) as path:
        tensors, design, _ = weights.read_weights(path)
    (tmp_path / weights.FILE_NAME).write_bytes(
        weights.pack_weights(tensors, design, {"exceptions": exceptions})
    )
    with pytest.raises(FileError, match="is damaged"):
        load(tmp_path)


@pytest.mark.slow
def test_hard_captures_where_that_costs_less_than_its_taste_and_its_chances_are_free_of_it(size):
    hard, rules, swayed = load("hard"), Rules(), 0
    shares, routes = hard.lapses.packed
    (part,) = parts.rows_by_part(rows_of(States.of(rules, [rules.start(4)])), routes)
    taste = shares[part, CAPTURE_TASTE]
    for seed in range(size(3, long=8)):
        positions, dice = decisions(rules, seed=seed)
        found = hard.move_chances(rules, positions, dice)
        for position, die, own, pawn in zip(
            positions, dice, found, hard.choose(rules, positions, dice), strict=True
        ):
            state, legal = checked_state(rules, position), rules.legal_moves(position, die)
            worth = {p: own[p] + taste * bool(story(state, die, p).victims) for p in legal}
            assert worth[pawn] == pytest.approx(max(worth.values()), abs=1e-6)
            swayed += own[pawn] < np.nanmax(own) - 1e-6
    assert swayed > size(1, long=5)
    assert load("expert").lapses is None


@pytest.mark.parametrize("shipped", ["normal-2", "hard-2", "hard-3"])
def test_the_shipped_record_is_of_the_shipped_recipe(shipped):
    recipe = Recipe.load(ROOT / f"checkpoints/{shipped}.toml")
    record = json.loads((ROOT / f"checkpoints/{shipped}.json").read_text(encoding="utf-8"))
    stages = {name: Settings(**own) for name, own in recipe.settings(ROOT).items()}
    with weights_file(Spec.parse(shipped)) as path:
        _, design, lapses = weights.read_weights(path)
    assert [(name, own["seed"], own["finished"]) for name, own in record["stages"].items()] == [
        (name, own.seed, True) for name, own in stages.items()
    ]
    conditions = list(recipe.parts.values())
    players = [stages[name].lapses for name in recipe.parts]
    if recipe.leaves_games_to_init:
        conditions.append({})
        players.append(load(recipe.shared["init"]).lapses)
    else:
        assert design.parts == tuple(conditions)
    assert Lapses.read(lapses) == Lapses.joined(players, conditions)
    assert record["results"]
