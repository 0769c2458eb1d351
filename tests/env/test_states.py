"""`States` against the rules for one position at a time, and the observations that it gives."""

import pickle

import gymnasium
import numpy as np
import pytest
import torch
from pettingzoo.test import api_test

from helpers import EVERY_HOUSE_RULE, at, random_game
from ludo_env import LudoError, Position, Rules, ludo_v0
from ludo_env.arrays.states import rows_of, with_mover_as_red
from ludo_env.batch import BatchEnv, States

KINDS = ("features", "raw", "planes")
TABLES = [("star", 3), ("classic,pawns=2", ["blue", "yellow"]), (f"{EVERY_HOUSE_RULE},pawns=2", 4)]
both_tiers = pytest.mark.parametrize(
    "_", [pytest.param(0, id="interpreted"), pytest.param(0, id="compiled", marks=pytest.mark.slow)]
)


@pytest.fixture(scope="module")
def cases():
    """Rules, a position and a die, from games at different tables, with each game's end."""
    games = [random_game(*table) for table in TABLES]
    running = [(game.rules, p, die) for game in games for p, die, _ in game.turns[::-7]]
    return running + [(game.rules, game.position, 0) for game in games]


def mixed(cases):
    return States.of(*map(list, zip(*cases, strict=True)))


@both_tiers
def test_arrays_moves_and_afterstates_follow_the_rules(cases, _):
    states = mixed(cases)
    legal = [rules.legal_moves(position, die) if die else () for rules, position, die in cases]
    for row, (rules, position, die) in enumerate(cases):
        assert (states.rules(row), states.position(row), states.die[row]) == (rules, position, die)
        assert (states.turn[row], states.owner[row]) == (position.turn, position.owner)
        assert tuple(np.flatnonzero(states.action_mask[row])) == legal[row]
        assert tuple(np.flatnonzero(states.winners[row])) == position.winners
        assert tuple(np.flatnonzero(states.seated[row])) == position.seats
        assert states.pawns[row].tolist() == [list(own or [56] * 4) for own in position.pawns]

    after, rows, pawns = states.afterstates()
    assert list(zip(rows, pawns, strict=True)) == [
        (r, p) for r in range(len(cases)) for p in legal[r]
    ]
    for index, (row, pawn) in enumerate(zip(rows, pawns, strict=True)):
        assert after.position(index) == cases[row][0].play(*cases[row][1:], pawn)
    assert not after.die.any()

    played = states.play([own[-1] if own else -1 for own in legal])
    for row, (rules, position, die) in enumerate(cases):
        expected = rules.play(position, die, max(legal[row], default=None)) if die else position
        assert played.position(row) == expected


def test_distinct_moves_and_passes():
    states = States.of("star", ["red=y,3,y,3 green=y,y,y,y turn=red", Rules().start(2)], [6, 1])
    assert states.afterstates().pawns.tolist() == [0, 1, 2, 3]
    after, rows, pawns = states.afterstates(distinct=True, passes=True)
    assert (rows.tolist(), pawns.tolist(), after.turn.tolist()) == (
        [0, 0, 1],
        [0, 1, -1],
        [0, 0, 2],
    )


@both_tiers
@pytest.mark.parametrize("kind", KINDS)
def test_observations_turn_back_into_the_states(cases, kind, _):
    states = mixed(cases)
    seen = states.observe(kind)
    back = States.from_observations(seen)
    for row, (rules, position, die) in enumerate(cases):
        turned = position.pawns[position.turn :] + position.pawns[: position.turn]
        expected = Position(turned, 0, position.sixes, rules.teams)
        assert (back.rules(row), back.position(row), back.die[row]) == (rules, expected, die)
    assert all(np.array_equal(back.observe(kind)[key], seen[key]) for key in seen)
    assert np.array_equal(rows_of(with_mover_as_red(states)), rows_of(back))


def test_raw_is_the_state_and_planes_lay_it_out_by_square():
    states = States.of("star", [at("blue=y,3,53,h yellow=45,0,y,y turn=yellow")], [4])
    features, raw, planes = (states.observe(kind)["observation"][0] for kind in KINDS)
    assert np.array_equal(raw, features[:37])
    squares = dict(np.argwhere(planes[:16]))
    assert squares == {0: 45, 1: 0, 2: 58, 3: 58, 8: 58, 9: 29, 10: 54, 11: 57}
    assert np.array_equal(planes[16:37], np.tile(raw[16:, None], 59))
    assert np.flatnonzero(planes[37]).tolist() == [0, 8, 13, 21, 26, 34, 39, 47]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_every_environment_gives_every_kind_and_its_states(kind):
    batch = BatchEnv(2, "star", 2, 0, observation=kind, max_steps=1)
    vector = gymnasium.make_vec("Ludo-v0", 2, opponents="random", observation=kind)
    single = gymnasium.make("Ludo-v0", opponents="random", observation=kind)
    aec = ludo_v0.env(observation=kind, flat=True)
    api_test(aec, num_cycles=10)
    aec.reset(seed=0)
    pairs = [
        (batch, batch.reset().observation),
        (vector.unwrapped, vector.reset(seed=0)[0]["observation"]),
        (single.unwrapped, single.reset(seed=0)[0]["observation"][None]),
        (aec, aec.last()[0][None]),
    ]
    for env, seen in pairs:
        assert np.array_equal(env.states().observe(kind)["observation"], seen)
    assert np.array_equal(aec.last()[4]["action_mask"], aec.states().action_mask[0])
    assert (
        batch.step(batch.states().action_mask.argmax(axis=1)).final_observation.shape[1:]
        == seen.shape[1:]
    )


def test_states_are_values(cases):
    states, envs = mixed(cases), BatchEnv(2, seed=0)
    again = States(
        [rules for rules, *_ in cases],
        states.pawns,
        states.turn,
        states.sixes,
        states.die,
        states.seated,
    )
    joined = States.concatenate([again[:3], again[3], again[np.arange(len(cases)) > 3]])
    for copy in (joined, pickle.loads(pickle.dumps(states))):
        assert np.array_equal(copy.observe()["observation"], states.observe()["observation"])
    assert states[torch.tensor([-1, 0])].position(0) == cases[-1][1]
    assert len(list(states[:3])) == 3
    with pytest.raises(ValueError, match="read-only"):
        states.pawns[0, 0, 0] = 99
    step, before = envs.reset(), envs.states()
    envs.step(step.action_mask.argmax(axis=1))
    assert np.array_equal(before.observe()["observation"], step.observation)


@both_tiers
def test_no_rows(_):
    none = States.of("star", [])
    assert len(none.roll([]).play([]).afterstates().after) == len(States.concatenate([])) == 0
    assert len(States.from_observations(none.observe("planes"))) == 0


TWO = States.of("classic", [Rules().start(2), at("red=3,y,y,y green=9,y,y,y")])
PAWNS = np.full((2, 4, 4), -1)


def with_pawn(seat, progress):
    pawns = PAWNS.copy()
    pawns[1, 0, 0], pawns[1, seat, 0] = 30, progress
    return pawns


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: TWO.roll([1, 7]), "row 1: the die"),
        (lambda: TWO.roll([1, 0]), "row 1: the die"),
        (lambda: TWO.roll([1.0, 2.0]), "integers"),
        (lambda: TWO.roll([1, 2, 3]), r"shape \(2,\)"),
        (lambda: TWO.roll(np.array([1, 2**64 - 1], np.uint64)), "row 1"),
        (lambda: TWO.play([-1, 0]), "row 0: the die is not yet rolled"),
        (lambda: TWO.roll(2).play([-1, 1]), r"row 1: pawn 1 cannot move \(needs a 6"),
        (lambda: TWO.roll(2).play([-1, -1]), "row 1: a player who can move must"),
        (lambda: TWO.roll(2).play([-1, 64]), "row 1: the pawn"),
        (lambda: TWO[2], "there are 2 rows"),
        (lambda: TWO[0.5], "expected row numbers"),
        (lambda: TWO.observe("plane"), "did you mean 'planes'"),
        (lambda: States.of("star", [Rules().start(), None]), "row 1: expected a Position"),
        (lambda: States.of(["star"], [Rules().start()] * 2), "one for each of 2"),
        (lambda: States.of("star", Rules().start()), "in a list"),
        (lambda: States.concatenate([TWO, PAWNS]), "expected States"),
        (lambda: States("star", PAWNS[0], 0), "shape"),
        (lambda: States("star", with_pawn(1, 57), 0), "row 1: pawns must be from -1 to 56"),
        (lambda: States("star", with_pawn(2, 4), 0), "row 1: red and green cannot share"),
        (lambda: States("star", PAWNS, [0, 1], seated=[1, 0, 1, 0]), "row 1: .* seat is empty"),
        (lambda: States("teams", PAWNS, 0, seated=[1, 1, 1, 0]), "row 0: teams need four"),
        (lambda: States("star,pawns=2", PAWNS, 0), "row 0: .* must be home"),
        (lambda: States.from_observations(np.zeros((2, 85))), "row 0"),
    ],
)
def test_bad_input_names_the_row(attempt, cause):
    with pytest.raises(LudoError, match=cause):
        attempt()


def test_a_narrowed_mask_survives_observing_again():
    seen = States.of("star", ["red=3,9,y,y green=4,y,y,y turn=red"], [6]).observe()
    seen["action_mask"] = np.array([[0, 1, 1, 0]], np.int8)
    again = States.from_observations(seen).observe()
    assert all(np.array_equal(again[key], seen[key]) for key in seen)
    assert States.from_observations(again).action_mask.tolist() == [[0, 1, 1, 0]]


def test_without_seated_the_seats_follow_from_the_pawns(cases):
    states = mixed(cases)
    rules = [own for own, *_ in cases]
    again = States(rules, states.pawns, states.turn, states.sixes, states.die)
    assert np.array_equal(again.seated, states.seated)
    assert np.array_equal(again.winners, states.winners)
