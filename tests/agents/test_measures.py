"""`compare`, `grade` for the whole game, and `dataset`."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import long
from ludo_agents import arena, compare, dataset, grade, load
from ludo_agents.players.shipped import weights_file
from ludo_agents.players.spec import Spec
from ludo_env import AgentError, FileError, Position, Rules
from ludo_env.batch import States

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("rules", "players", "table"),
    [
        ("star,pawns=2", 2, ["heuristic", "random"]),
        ("star,pawns=2", 4, ["heuristic", "random"] * 2),
        long("star,teams,pawns=2", 2, ["heuristic", "random"]),
    ],
)
def test_compare_estimates_the_arenas_difference(rules, players, table, size):
    many, few = size((5000, 100), long=(40_000, 300))
    a, b = (entry["win_rate"] for entry in arena(table, rules, many)["agents"][:2])
    result = compare("heuristic", "random", rules, players, few)
    assert result["interval"][0] - 1 < 100 * (a - b) < result["interval"][1] + 1
    assert (result["better"], result["games"]) == ("a", few)
    assert result["verdict"].startswith("heuristic is better than random, by")


@pytest.mark.parametrize("arguments", [{}, {"players": 3}, {"players": 4, "against": "random"}])
def test_an_agent_is_no_better_than_itself(arguments):
    result = compare("hard", "hard-3", "star,pawns=2", games=48, **arguments)
    if arguments.get("players") != 3:  # there its copies get other dice
        assert result["difference"] == pytest.approx(0, abs=1e-9)
    assert (result["better"], result["more_games"] > 0) == (None, True)
    assert f"about {result['more_games']:,} more games" in result["verdict"]


def test_require_sets_the_exit_status(ludo):
    command = "compare", "random", "hard", "--pawns", 2, "--games", 100, "--against", "easy"
    status, out, _ = ludo(*command, "--json")
    low = json.loads(out)["interval"][0]
    assert (status, json.loads(out)["better"]) == (0, "b")
    assert ludo(*command, f"--require={low - 0.1}")[0] == 0
    status, out, errors = ludo(*command, "--require", 0.5)
    assert (
        status,
        "hard-3 is better than random" in out,
        "+0.5 points are required" in errors,
    ) == (
        3,
        True,
        True,
    )


@pytest.mark.usefixtures("solved")
def test_expert_without_tables_puts_weaker_agents_in_their_true_order(size):
    def points_lost(judge, games):
        return [grade(name, games=games, judge=judge, threads=2)["points_lost"] for name in names]

    names = size(["random", "hard"], long=["random", "easy", "heuristic", "normal", "hard"])
    true = points_lost(None, size(20, long=4000))
    judged = points_lost("expert", size(20, long=400))
    assert np.argsort(judged).tolist() == np.argsort(true).tolist()
    assert judged[:-1] == pytest.approx(true[:-1], rel=0.2)


def test_a_grade_of_the_whole_game_shows_where_the_points_went(ludo):
    result = json.loads(
        ludo(
            "grade", "easy", "--rules", "star", "--pawns", 4, "--players", 4, "--games", 4, "--json"
        )[1]
    )
    kinds, worst = result["kinds"], result["costliest"][0]
    assert (result["judge"], "not perfect" in result["limits"]) == ("expert", True)
    assert list(kinds) == ["capture", "escape", "coming_out", "race"]
    assert sum(own["points_lost"] for own in kinds.values()) == pytest.approx(result["points_lost"])
    chances = load("hard+2").move_chances(
        "star", [Position.parse(worst["position"])], [worst["die"]]
    )[0]
    assert 100 * (chances[worst["best"]] - chances[worst["played"]]) == pytest.approx(
        worst["points_lost"]
    )
    assert (
        worst["position"]
        in ludo("grade", "easy", "--rules", "star,pawns=4", "--players", 4, "--games", 4)[1]
    )
    with pytest.raises(AgentError, match="the judge must have `values`"):
        grade("easy", judge="random")


def check_dataset(data, judge):
    """The file alone gives back its states, and Hard's chances for them."""
    rules = Rules.parse(str(data["rules"]))
    states = States(rules, *(data[key] for key in ("pawns", "turn", "sixes", "die", "seated")))
    assert (data["version"], data["judge"]) == (1, "hard")
    assert np.array_equal(states.action_mask, data["action_mask"])
    assert np.array_equal(np.isnan(data["move_chances"]), data["action_mask"] == 0)
    after = states.play(data["action"])
    chosen = np.arange(len(states)), data["action"]
    assert data["move_chances"][chosen] == pytest.approx(
        load(judge).values(after)[chosen[0], data["turn"]], abs=1e-5
    )
    last = np.append(np.diff(data["game"]) != 0, True)
    assert np.array_equal(after.winners.any(axis=1), last)
    assert np.array_equal(after.winners[last], data["winners"][last])
    assert np.array_equal(data["game"][last], np.arange(data["games"]))


def test_a_dataset_reads_with_numpy_alone(tmp_path, ludo):
    path = tmp_path / "games.npz"
    out = ludo(
        "dataset", "--out", path, "--agent", "easy", "--games", 260, "--pawns", 1, "--players", 3
    )[1]
    with np.load(path) as data:
        check_dataset(dict(data), "hard-3")
        assert (data["player"], data["judge_player"]) == ("easy-1", "hard-3")
        assert f"{len(data['game']):,} positions" in out
    assert "model-labelled" in out
    with pytest.raises(FileError, match="exists already"):
        dataset(path, games=1)
    assert list(tmp_path.iterdir()) == [path]


def test_version_1_of_a_dataset():
    with np.load(Path(__file__).with_name("dataset-1.npz")) as data:
        check_dataset(dict(data), "hard-1")


def test_a_grade_says_which_game_it_is_of(ludo):
    out = ludo("grade", "easy", "--rules", "star", "--games", 2, "--judge", "easy")[1]
    assert "This grades the short game, with two pawns each." in out
    assert "--pawns 4 grades the full game" in out
    assert grade("easy", "star", 2, judge="easy")["game"] == "the full game, with four pawns each"


def test_stopping_early_takes_few_games_for_a_clear_difference(size):
    for threads in (1, 2):
        result = compare("hard", "easy", "star,pawns=2", stop_early=True, threads=threads)
        assert (result["better"], result["games"]) == ("a", 64)
    unclear = compare("hard", "hard", "star,pawns=2", games=150, stop_early=True)
    assert (unclear["better"], unclear["games"]) == (None, 150)
    if size(False, long=True):
        results = [compare("hard-2", "hard-1", "star", seed=s, stop_early=True) for s in range(5)]
        assert all(own["better"] == "a" and own["games"] < 1000 for own in results)


def test_groups_are_compared_across_their_runs(tmp_path, ludo, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, level in {"a-1": "hard-1", "a-2": "easy", "b-1": "easy", "b-2": "easy"}.items():
        with weights_file(Spec.parse(level)) as path:
            shutil.copy(path, f"{name}.safetensors")
    flags = "--rules", "star,pawns=2", "--games", 160
    out = ludo("compare", "a-1.safetensors", *flags, "b-1.safetensors")[1]
    assert ("is better than" in out, "not for how they were trained" in out) == (True, True)
    result = json.loads(ludo("compare", "--a", "a-*", "--b", "b-*", *flags, "--json")[1])
    assert (result["better"], result["games"], result["difference"] > 5) == (None, 160, True)
    low, high = result["interval"]
    assert result["verdict"] == (
        f"No verdict. On average, the win rate of group A (2 runs) is {result['difference']:.2f} "
        "percentage points higher than that of group B (2 runs), but the truth could be anywhere "
        f"from {-low:.2f} lower to {high:.2f} higher (95% interval). Train more runs with other "
        "seeds to narrow that; more games would help less."
    )
    out = ludo("compare", "--a", "b-*", "--b", "hard-1", *flags)[1]
    assert "On average, hard-1 is better than group A (2 runs): its win rate is" in out
    assert re.findall(r"(?m)^([AB]) +(\S+)", out)[1:] == [("A", "b-2.safetensors"), ("B", "hard-1")]
    strong, weak = (run["win_rate"] for run in result["a"]["runs"])
    assert (strong > 0.6, weak) == (True, pytest.approx(0.5, abs=0.06))
    assert "give two agents" in ludo("compare", "hard", "--a", "a-*", "--b", "b-*")[2]
    assert "stop_early is for two" in ludo("compare", "hard", "--b", "b-*", "--stop-early")[2]


def test_the_luck_is_taken_out_of_the_first_players_rate_too():
    first = arena(["hard", "hard"], "star,pawns=2", 200, luck=True)["first_player"]
    low, high = first["without_luck"]["interval"]
    assert high - low < 0.02 < np.ptp(first["interval"])
    chances = load("hard").win_chances("star,pawns=2", [Rules(pawns=2).start(2)])
    assert low - 0.005 < chances.max() < high + 0.005
