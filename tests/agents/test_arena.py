import csv
import itertools
import json
import subprocess
import sys
import time

import numpy as np
import pytest

from helpers import SHORT, at, decisions, first, long, needs_limits, python, timeless
from ludo_agents import arena, load
from ludo_agents.value.lines import luck_of
from ludo_env import COLORS, AgentError, FileError, LudoError, Record
from ludo_env.batch import States


@pytest.mark.slow
def test_results_do_not_depend_on_threads_but_on_the_seed(size):
    rules = size("star,pawns=2,entry=any", long="star")
    one, three, other = (
        arena(["easy", "random", "heuristic"], rules, size(2600, long=6000), seed, threads=threads)
        for seed, threads in ((0, 1), (0, 3), (1, 2))
    )
    assert timeless(one) == timeless(three)
    assert one["agents"] != other["agents"]
    assert sum(agent["win_rate"] for agent in one["agents"]) == pytest.approx(1)


@pytest.mark.slow
def test_shared_dice_cancel_exactly_between_equal_agents():
    for agent in arena(["hard"] * 3, "open,pawns=2", 300)["agents"]:
        assert agent["win_rate"] == pytest.approx(1 / 3)
        assert agent["interval"] == pytest.approx([1 / 3, 1 / 3], abs=0.011)  # unpaired: 0.053


@pytest.mark.slow
@pytest.mark.parametrize(
    "agents",
    [
        ["heuristic", "twin", "random", "random"],
        long(["heuristic", "twin", "random"]),
        ["heuristic", "twin", "random", "random", "random"],
    ],
)
def test_equal_agents_do_equally_well_wherever_they_stand(agents, size):
    twin = type(load("heuristic"))("heuristic")  # the arena cannot know that it is the same
    table = [twin if name == "twin" else name for name in agents]
    rules, games, within = size((SHORT, 3000, 0.035), long=("classic", 24_000, 0.012))
    result = arena(table, rules, games, players=min(len(agents), 4))
    one, other = (entry["win_rate"] for entry in result["agents"][:2])
    assert one == pytest.approx(other, abs=within)


def test_deals_go_through_every_order_of_seats(tmp_path):
    names = ["random", "heuristic", "easy", "normal-2"]
    arena(names, "entry=any,no_exact_home,pawns=1", 24, csv=tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines())
    assert {tuple(map(row.get, COLORS)) for row in rows} == set(itertools.permutations(names))


@pytest.mark.slow
@pytest.mark.parametrize(
    "agents", [["hard", first] * 2, ["hard", "hard"], ["hard", "hard", first, first]]
)
def test_no_game_is_played_twice(tmp_path, agents):
    result = arena(agents, "star,pawns=2", 24, records=tmp_path)
    assert len({Record.load(path).rolls for path in tmp_path.iterdir()}) == result["games"] == 24


def test_it_says_when_it_plays_far_more_games_than_were_asked_for(caplog):
    def stop(seen):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena([stop] * 12, games=100, players=4)
    assert "that makes 1,980 games, not 100" in caplog.text


@pytest.mark.slow
def test_teams_are_two_agents_or_two_pairs(tmp_path, size):
    games = size(20, long=400)
    sides = arena(["heuristic", "random"], "star,teams", games, luck=True, csv=tmp_path / "a.csv")
    good, bad = sides["agents"]
    assert (sides["players"], good["games"], good["partner"]) == (4, games, "heuristic")
    assert 0.85 < good["win_rate"] == pytest.approx(1 - bad["win_rate"])
    assert good["without_luck"]["win_rate"] == pytest.approx(good["win_rate"], abs=0.05)
    row = next(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert (row["red"], row["blue"], "+" in row["winner"]) == (row["green"], row["yellow"], True)

    pairs = arena(["hard", "heuristic", "random", "easy"], "star,teams", games)["agents"]
    assert [entry["partner"] for entry in pairs] == ["heuristic", "hard", "easy", "random"]
    assert pairs[0]["win_rate"] == pairs[1]["win_rate"] == pytest.approx(1 - pairs[2]["win_rate"])
    assert pairs[0]["win_rate"] > 0.7
    with pytest.raises(LudoError, match="teams need four players, not 3"):
        arena(["hard"] * 3, "teams")


def test_luck_averages_zero_over_the_die_in_every_position():
    states, judge = States.of("star", decisions("star")[0][::20]), load("easy").evaluator
    lucks = np.array([luck_of(judge, states.roll(die)) for die in range(1, 7)])
    assert np.abs(lucks.mean(axis=0)).max() < 1e-12
    winning = States.of("star", [at("red=55,h,h,h green=55,h,h,h")])
    assert luck_of(judge, winning.roll(1))[0, 0] > 0.2


@pytest.mark.slow
def test_the_estimate_without_luck_is_unbiased_and_tighter(size):
    table = ["heuristic", "random"], "star,pawns=2"
    truth = arena(*table, size(20_000, long=100_000), seed=1)["agents"][0]
    agent = arena(*table, size(300, long=2000), luck=True)["agents"][0]
    low, high = agent["without_luck"]["interval"]
    assert low - 0.003 < truth["win_rate"] < high + 0.003
    assert agent["without_luck"]["saving"] > 2


@pytest.mark.slow
def test_a_round_robin():
    result = arena(["random", "hard", "heuristic"], "star", 1200, players=2)
    random, hard, heuristic = result["agents"]
    assert [agent["games"] for agent in result["agents"]] == [800] * 3
    assert random["rating_interval"][1] < heuristic["rating"] < hard["rating_interval"][0]


def test_records_and_csv_tell_the_same_games(tmp_path):
    named = load(first)
    named.name = "=cmd()\x1b[2J"
    result = arena([named, "random"], "star", 9, records=tmp_path / "games", csv=tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    records = [Record.load(path) for path in sorted((tmp_path / "games").iterdir())]
    assert result["games"] == len(rows) == 10
    for row, record in zip(rows, records, strict=True):
        assert (COLORS[record.replay().winner], str(len(record.rolls))) == (
            row["winner"],
            row["rolls"],
        )
    assert (rows[0]["red"], rows[1]["green"]) == ("'=cmd()\\x1b[2J",) * 2
    assert records[0].players[0] == named.name
    assert result["agents"][1]["win_rate"] == np.mean([row["agent"] == "random" for row in rows])
    red_dice = ([die for seat, die, _ in record.rolls if seat == 0][:20] for record in records[:2])
    assert next(red_dice) == next(red_dice)
    for again in ({"records": tmp_path / "games"}, {"csv": tmp_path / "a.csv"}):
        with pytest.raises(FileError):
            arena(["random", "random"], games=2, **again)


@pytest.mark.parametrize("where", ["records", "csv"])
def test_two_arenas_never_write_to_one_place(tmp_path, where):
    def meddler(seen):
        with pytest.raises(FileError, match="another arena writes to"):
            arena(["random", "random"], games=2, **{where: tmp_path / "out"})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena([meddler, "random"], games=2, **{where: tmp_path / "out"})
    # And one that failed before its first game leaves nothing in the way.
    assert arena(["random", "random"], "pawns=1", 2, **{where: tmp_path / "out"})["games"] == 2


@pytest.mark.slow
def test_a_killed_arena_keeps_the_rows_of_its_finished_games(tmp_path):
    command = "-m ludo_cli arena easy random --games 1000000 --csv a.csv --records games"
    with subprocess.Popen([sys.executable, *command.split()], cwd=tmp_path) as process:
        while process.poll() is None and not (tmp_path / "games/game-000030.ludo").exists():
            time.sleep(0.01)
        process.kill()
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert len(list(tmp_path.glob("games/*.ludo"))) - len(rows) in (0, 1)
    assert rows[-1]["captures"].isdigit()


@needs_limits
@pytest.mark.slow
def test_a_full_disk_names_the_file(tmp_path):
    script = """
import resource, sys
from ludo_cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
sys.stderr = sys.stdout
main("arena easy random --games 20 --pawns 1 --csv a.csv".split())
"""
    assert "ludo: cannot write a.csv: File too large" in python("-c", script, cwd=tmp_path)
    assert not list(tmp_path.glob("*a.csv*"))


@pytest.mark.parametrize("answer", [None, 1.0, True, -1])
def test_an_illegal_answer_names_the_agent_and_the_position(answer):
    def clumsy(observation):
        return answer

    with pytest.raises(AgentError, match=r"agent 'clumsy' chose an illegal move.* in red=\w+,"):
        arena([clumsy, "random"], games=2)


def test_a_batched_agent_is_checked_too():
    class Batched:
        batched = True

        def act(self, observations):
            return observations["action_mask"].argmin(axis=1)

    with pytest.raises(AgentError, match="agent 'Batched' chose an illegal move: pawn"):
        arena([Batched(), "random"], games=20)


def test_bad_arguments():
    with pytest.raises(LudoError, match="2 to 256 agents"):
        arena(["hard"])
    with pytest.raises(LudoError, match="4 seats need as many agents"):
        arena(["hard", "easy"], players=4)


@pytest.mark.slow
def test_the_command(ludo):
    status, out, _ = ludo("arena", "hard", "random", "random", "--games", 30, "--json")
    agents = json.loads(out)["agents"]
    assert (status, [agent["name"] for agent in agents]) == (0, ["hard", "random", "random"])
    assert agents[0]["interval"][0] < agents[0]["win_rate"] < agents[0]["interval"][1]
    out = ludo("arena", "hard", "random", "random", "--games", 30)[1]
    assert f"hard-3  {agents[0]['win_rate']:.1%}" in out
