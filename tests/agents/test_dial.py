"""The dial's players, the skill that an arena reads off them, and the crosstable."""

import hashlib
import json
import re

import gymnasium
import numpy as np
import pytest

from helpers import at, decisions, long
from ludo_agents import arena, load
from ludo_agents.players import dial
from ludo_agents.players.spec import Spec
from ludo_env import AgentError, Record, Rules

STAR = Rules.preset("star")


def moves(name):
    games = [decisions(STAR, players) for players in (2, 4)]
    return [load(name, seed=1).choose(STAR, *game) for game in games]


@pytest.mark.parametrize("text", ["skill:40", " Skill : 40 ", "SKILL:040"])
def test_its_name_as_people_type_it(text):
    spec = Spec.parse(text)
    assert (str(spec.exact), spec.skill, spec.runs_code) == ("skill:40", 40, False)


@pytest.mark.parametrize(
    "text",
    ["skill", "skill:", "skill:101", "skill:-1", "skill:4.5", "skill:50%", "skill-40", "skill40"],
)
def test_a_skill_that_is_not_on_the_dial(text):
    with pytest.raises(AgentError, match="a skill is a whole number from 0 to 100"):
        load(text)


def test_a_module_called_skill_is_still_a_users_and_a_lookahead_leaves_the_dial():
    assert Spec.parse("skill:act").target == ("skill", "act")
    assert (Spec.parse("skill:40+1").skill, load("skill:40+1").exact_name) == (None, "skill:40+1")


@pytest.mark.slow
def test_each_step_up_lapses_less_and_the_top_is_swift():
    shares = np.array([dial.lapses_at(skill).packed.shares[0, :3] for skill in range(101)])
    assert (np.diff(shares, axis=0) < 0).all()
    assert moves("skill:100") == moves("swift-1")


@pytest.mark.parametrize(
    ("skill", "digest"),
    [(0, "8672427817c60274"), (37, "7896e0810ce1b5ee"), (80, "89610bdc0f1c1e30")],
)
@pytest.mark.slow
def test_its_moves_never_change(skill, digest):
    assert hashlib.sha256(str(moves(f"skill:{skill}")).encode()).hexdigest()[:16] == digest


@pytest.mark.slow
def test_only_a_beginner_forgets_whom_its_block_holds_up():
    """Red's last pawn is stuck behind green's block, and green wins by keeping it there."""
    position = at("red=h,h,h,20 green=47,47,21,45 turn=green")

    def breaks_the_block(skill):
        pawns = load(f"skill:{skill}", seed=0).choose(STAR, [position] * 300, [3] * 300)
        return np.isin(pawns, [0, 1]).mean()

    assert breaks_the_block(0) > 0.6
    assert breaks_the_block(70) < 0.12


@pytest.mark.slow
def test_its_ends_are_as_strong_as_easy_and_swift_and_its_middle_is_halfway(size):
    games, slack = size((3000, 9), long=(60_000, 3))
    agents = ["easy-1", "swift-1", "skill:50", "skill:0", "skill:100"]
    easy, swift, middle, *_ = arena(agents, "star", games, players=2)["agents"]
    assert [entry["skill"] for entry in (easy, middle, swift)] == pytest.approx(
        [0, 50, 100], abs=slack
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "players"),
    [long("classic", 3), ("open", 2), long("star", 4), long("classic,teams", 2)],
)
def test_each_step_of_20_is_stronger(rules, players, size):
    for low in size([40], long=range(0, 100, 20)):
        agents = [f"skill:{low + 20}", *[f"skill:{low}"] * (players - 1)]
        assert arena(agents, rules, 3000)["agents"][0]["interval"][0] > 1 / players


@pytest.mark.slow
def test_an_opponent_in_an_environment_plays_as_its_skill_says():
    def learners_wins(opponent):
        envs = gymnasium.make_vec("Ludo-v0", 256, rules="star", players=2, opponents=opponent)
        observation, wins = envs.reset(seed=0)[0], []
        for _ in range(300):
            observation, reward, is_over, *_ = envs.step(learner.act(observation))
            wins.extend(reward[is_over] > 0)
        return np.mean(wins)

    learner = load("skill:50", seed=0)
    assert learners_wins("skill:10") > 0.6 > 0.4 > learners_wins("skill:90")


@pytest.mark.slow
def test_a_game_against_it_is_saved_and_counted_under_its_name(ludo, home):
    for level in ("skill:100", "skill:5"):
        flags = "--level", level, "--players", 2, "--pawns", 1, "--seed", 1
        status, out, _ = ludo("play", *flags, typed="1\n" * 500)
        assert (status, f"({level})" in out) == (0, True)
    players = {Record.load(path).players[2] for path in home.glob("finished/*.ludo")}
    assert players == {"skill:5", "skill:100"}
    (person,) = json.loads(ludo("stats", "--json")[1])["people"]
    assert [row["against"] for row in person["record"]] == ["skill:5", "skill:100"]


@pytest.mark.slow
def test_three_names_are_all_that_a_skill_needs(ludo):
    entries = json.loads(
        ludo("arena", "random", "skill:20", "skill:80", "--games", 1500, "--json")[1]
    )
    random, low, high = entries["agents"]
    assert (low["skill"], high["skill"]) == (20, 80)
    assert -200 < random["skill_interval"][0] < random["skill"] < random["skill_interval"][1] < 0
    out = ludo("arena", "random", "skill:20", "skill:80", "--games", 1500)[1]
    cells = [round(random["skill"]), *map(round, random["skill_interval"])]
    assert re.search(r"(?m)^random .* {} +{} to {} ".format(*cells), out)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["random", "skill:20"], "pawns=1"),
        (["random", "skill:20", "skill:20"], "pawns=1"),
        (["random", "skill:20", "skill:80+1"], "pawns=1"),
        (["random", "skill:20", "skill:80", "easy"], "teams,pawns=1"),
    ],
)
def test_no_line_no_skill(agents, rules):
    assert "skill" not in arena(agents, rules, 4)["agents"][0]


@pytest.mark.slow
def test_too_few_games_show_no_skill():
    report = arena(["random", "skill:40", "skill:41"], "pawns=2", 6).report()
    assert "cannot tell the skill:N players apart" in report


@pytest.mark.slow
def test_with_luck_taken_out_ratings_skills_and_the_crosstable_are_free_of_it():
    agents = ["heuristic", "skill:0", "skill:100"]
    plain, free = (arena(agents, "star", 300, players=2, judge=judge) for judge in (None, "swift"))
    for key in ("rating_interval", "skill_interval"):
        assert np.ptp(free["agents"][0][key]) < 0.6 * np.ptp(plain["agents"][0][key])
    for result in (plain, free):
        entry = result["agents"][0]
        mean = np.mean(list(result["crosstable"]["heuristic"].values()))
        assert mean == pytest.approx(entry.get("without_luck", entry)["win_rate"])


@pytest.mark.slow
def test_the_crosstable_of_a_table_with_copies_is_seat_for_seat():
    result = arena(["heuristic", "random", "random", "random"], "star,pawns=2", 200)
    ours, theirs, *_ = (entry["win_rate"] for entry in result["agents"])
    assert result["crosstable"] == {
        "heuristic": {"random": pytest.approx(ours / (ours + theirs))},
        "random": {"heuristic": pytest.approx(theirs / (ours + theirs))},
    }


@pytest.mark.slow
def test_the_crosstable_keeps_namesakes_and_partners_apart():
    first = lambda seen: seen["action_mask"].argmax()  # noqa: E731
    last = lambda seen: 3 - seen["action_mask"][::-1].argmax()  # noqa: E731
    result = arena([first, last, "random", "easy"], "teams,pawns=2", 16)
    name = result["agents"][0]["name"]
    assert result["crosstable"][f"{name} (2)"] == {
        name: None,
        "random": result["agents"][1]["win_rate"],
        "easy": result["agents"][1]["win_rate"],
    }


@pytest.mark.slow
def test_a_stores_crosstable_as_text_markdown_and_json(ludo, tmp_path):
    store = tmp_path / "league.db"
    agents = {"a|b": "random", "Hard": "swift", "Easy": "easy"}
    rates = arena(agents, "star", 120, seed=1, players=2, store=store)["crosstable"]
    assert json.loads(ludo("standings", store, "--json")[1])["crosstable"] == rates
    row = ["Hard", "-", f"{rates['Hard']['Easy']:.1%}", f"{rates['Hard']['a|b']:.1%}"]
    lines = ludo("standings", store, "--crosstable")[1].splitlines()
    assert [line.split() for line in lines[-4:-2]] == [["agent", "Hard", "Easy", "a|b"], row]
    lines = ludo("standings", store, "--crosstable", "--markdown")[1].splitlines()
    assert (lines[-5], lines[-3]) == (r"| agent | Hard | Easy | a\|b |", f"| {' | '.join(row)} |")
