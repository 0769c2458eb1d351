"""A scenario for each sentence of the house rules, and the rules at work in every environment."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from helpers import EVERY_HOUSE_RULE, HOUSE, at, first, random_game, sample
from ludo_env import Event, Game, LudoError, Position, Record, Rules, ludo_v0
from ludo_env.batch import BatchEnv, States
from ludo_env.engine.switches import HOUSE_RULES

Y, H = "y,y,y,y", "h,h,h,h"


def four(red=Y, blue=Y, green=Y, yellow=Y, rest="turn=red"):
    return Position.parse(f"red={red} blue={blue} green={green} yellow={yellow} {rest} teams")


def two(red, green=Y, rest=""):
    return at(f"red={red} green={green} {rest}")


LEGAL = {
    "a 1 brings a pawn out": ("entry=one_or_six", two(Y), 1, (0, 1, 2, 3)),
    "a 2 does not": ("entry=one_or_six", two(Y), 2, ()),
    "any face may": ("entry=any", two("y,h,h,h"), 4, (0,)),
    "but not onto a block": ("entry=any", two(Y, "26,26,y,y"), 4, ()),
    "a roll may be too large": ("no_exact_home", two("55,h,53,y"), 5, (0, 2)),
    "a partner's block stops nothing": ("teams", four("28,27,y,y", green="4,4,y,y"), 3, (0, 1)),
    "an opponent's does": ("teams", four("15,y,y,y", blue="4,4,y,y"), 3, ()),
    "partners are no block": ("teams", four("15,y,y,y", "4,y,y,y", Y, "30,y,y,y"), 3, (0,)),
    "a finished player moves the partner": ("teams", four(H, green="y,5,y,55"), 2, (1,)),
}
PLAYED = {
    "a 1 lands on the start and earns nothing": (
        ("entry=one_or_six", two(Y), 1, 0),
        two("0,y,y,y", rest="turn=green"),
    ),
    "a 6 alone earns nothing": (("no_six_bonus", two(Y), 6, 0), two("0,y,y,y", rest="turn=green")),
    "a 6 that captures counts": (
        ("star,no_six_bonus", two("24,y,y,y", "4,y,y,y"), 6, 0),
        two("30,y,y,y", rest="sixes=1"),
    ),
    "sixes are not counted": (("no_three_sixes", two(Y), 6, 0), two("0,y,y,y")),
    "a pawn that overshoots is home": (
        ("star,no_exact_home", two("55,y,y,y"), 5, 0),
        two("h,y,y,y"),
    ),
    "partners share a square": (
        ("teams", four("28,y,y,y", green="4,y,y,y"), 2, 0),
        four("30,y,y,y", green="4,y,y,y", rest="turn=blue"),
    ),
    "and are captured together": (
        ("teams", four("15,y,y,y", "4,y,y,y", Y, "30,y,y,y"), 2, 0),
        four("17,y,y,y", rest="turn=blue"),
    ),
    "the last homecoming's roll is for the partner": (
        ("star,teams", four("55,h,h,h"), 1, 0),
        four(H),
    ),
    "the partner's pawn captures": (
        ("teams", four(H, "17,y,y,y", "2,y,y,y"), 2, 0),
        four(H, green="4,y,y,y", rest="turn=blue"),
    ),
}


@pytest.mark.parametrize("name", LEGAL)
def test_legal_moves(name):
    rules, position, die, expected = LEGAL[name]
    assert Rules.parse(rules).legal_moves(position, die) == expected


@pytest.mark.parametrize("name", PLAYED)
def test_play(name):
    (rules, *move), expected = PLAYED[name]
    assert Rules.parse(rules).play(*move) == expected


def test_a_team_wins_with_all_its_pawns():
    game = Game("teams", position=four(H, H, "h,h,h,55"))
    assert (game.winners, game.winner, game.position.owner) == ((), None, 2)
    game.roll(1)
    assert game.move(3) == [
        Event(kind, 0, 1, 3, 55, 56, owner=2) for kind in ("move", "homecoming")
    ]
    assert (game.winners, game.winner, game.ranking) == ((0, 2), 0, {0: 1, 2: 1, 1: 3, 3: 3})
    assert str(game.position).endswith("sixes=0 teams")


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (
            "star, no-exact-home, Teams, entry = one-or-six",
            "star,entry=one_or_six,no_exact_home,teams",
        ),
        ("teams", "classic,teams"),
        ("none,teams,pawns=2", "none,teams,pawns=2"),
        ("blocks,teams", "blocks,teams"),
        ("star,no_blocks,no_home_bonus,no_roll_off", "open"),
        ("blocks=false", "roll_off"),
        ("no_blocks", "roll_off"),
        ("open,blocks=on,six_bonus=yes,entry=six", "blocks,safe_squares,capture_bonus"),
    ],
)
def test_text(text, canonical):
    assert str(Rules.parse(text)) == canonical


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Game("teams", 3), "teams need four players, not 3"),
        (lambda: ludo_v0.env("teams", 2), "teams need four players"),
        (lambda: BatchEnv(2, "teams", 3), "teams need four players"),
        (lambda: Rules(entry="one"), "choose from six, one_or_six, any"),
        (lambda: Rules.parse("star,entry"), "value for entry"),
        (lambda: Rules.parse("pawns=2,star,pawns=3"), "pawns is given twice"),
        (lambda: Rules.parse("blocks,no_blocks"), "blocks is given twice"),
        (lambda: Rules.parse("star,open"), "rule set is given twice"),
        (lambda: Rules().legal_moves(four(), 1), "position has 'teams'"),
        (lambda: Rules(teams=True).legal_moves(Rules().start(), 1), "position lacks 'teams'"),
        (lambda: Rules(three_sixes=False).play(two(Y, rest="sixes=1"), 1, None), "stays 0"),
        (lambda: four(H, H, H, H), "both teams"),
        (lambda: gymnasium.make("Ludo-v0", partner="easy"), "partner needs rules with teams"),
    ],
)
def test_what_cannot_be_played_is_refused(attempt, cause):
    with pytest.raises(LudoError, match=cause):
        attempt()


def test_a_record_and_its_pictures(tmp_path):
    game = random_game(f"{EVERY_HOUSE_RULE},pawns=1")
    record = Record.parse(str(Record.of(game)))
    assert record.replay().events == game.events
    assert any(event.owner is not None for event in game.events)
    assert game.position._repr_png_() != Rules().start()._repr_png_()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("switch", HOUSE)
@pytest.mark.slow
def test_the_libraries_own_checks(switch):
    rules = f"star,{switch},pawns=2"
    api_test(ludo_v0.env(rules, reward="shaped", events=True), num_cycles=60)
    seed_test(lambda: ludo_v0.env(rules), num_cycles=20)
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make("Ludo-v0", rules=rules, opponents="heuristic").unwrapped)


def test_the_dict_holds_the_whole_state_and_describes_the_pawns_that_move():
    rules, position = Rules.parse("teams,entry=any"), four(H, "17,y,y,y", "2,y,h,53")
    env = ludo_v0.env(rules)
    env.reset(options={"position": position, "die": 2})
    seen = env.last()[0]
    assert seen in env.observation_space("player_0")
    assert np.flatnonzero(seen["house_rules"]).tolist() == [1, 5]
    assert seen["action_mask"].tolist() == [1, 1, 0, 1]
    assert seen["observation"][37:].reshape(4, 12)[:, 5].tolist() == [1, 0, 0, 0]
    states = States.from_observations(seen)
    assert (states.rules(0), states.position(0)) == (rules, position)
    with pytest.raises(LudoError, match="house_rules missing"):
        States.from_observations(seen["observation"])
    assert "house_rules" not in ludo_v0.env("star").observation_space("player_0").spaces
    assert np.array_equal(BatchEnv(1, rules).reset().house_rules[0], seen["house_rules"])


def test_a_partner_is_no_threat():
    def in_danger(**pawns):
        return States.of("teams", [four("30,y,y,y", **pawns)], [1]).observe()["observation"][0, 39]

    assert in_danger(green="1,y,y,y") == 0
    assert in_danger(blue="14,y,y,y") == 1
    assert in_danger(blue="14,y,y,y", green="4,4,y,y") == 0


@pytest.mark.parametrize("reward", ["win", "rank", "shaped"])
def test_partners_share_their_reward(reward):
    envs, rng = BatchEnv(2, "star,teams,pawns=1", seed=0, reward=reward), np.random.default_rng(0)
    step, totals, games = envs.reset(), np.zeros((2, 4)), 0
    while games < 2:
        step = envs.step(sample(step.action_mask, rng))
        assert np.array_equal(step.rewards[:, :2], step.rewards[:, 2:])
        totals += step.rewards
        for game in np.flatnonzero(step.terminated):
            assert totals[game] == pytest.approx(2 - step.ranking[game])
            totals[game], games = 0, games + 1


def test_a_forfeit_loses_for_the_team():
    env = ludo_v0.env("teams", illegal="lose")
    env.reset(options={"position": four("40,y,y,y"), "die": 1})
    env.step(1)
    assert (list(env.rewards.values()), env.last()[4]["ranking"]) == ([-1, 1, -1, 1], [3, 1, 3, 1])


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ({"opponents": "random"}, ["random", "random", "random"]),
        ({"opponents": "random", "partner": first}, ["random", "first", "random"]),
        ({"opponents": ["random", first]}, ["random", "normal", "first"]),
        ({"opponents": ["random", first, "easy"]}, ["random", "first", "easy"]),
        ({"pool": ["random"], "partner": "self"}, ["random", None, "random"]),
    ],
)
def test_the_learners_partner(arguments, names):
    env = gymnasium.make("Ludo-v0", rules="teams,pawns=1", seat="red", **arguments).unwrapped
    seats, over, (seen, info) = set(), False, env.reset(seed=1)
    assert [env.opponent_names[n] if n >= 0 else None for n in info["opponents"]] == [None, *names]
    while not over:
        assert info["seat"] == env.position.turn
        seats.add(info["seat"])
        seen, reward, over, _, info = env.step(first(seen))
    assert seats == ({0, 2} if None in names else {0})
    assert reward == (1 if 0 in env.position.winners else -1)


def test_the_tests_lists_miss_no_house_rule():
    for name in HOUSE_RULES:
        default = getattr(Rules(), name)
        assert getattr(Rules.parse(EVERY_HOUSE_RULE), name) != default, name
        assert any(getattr(Rules.parse(rule), name) != default for rule in HOUSE), name
