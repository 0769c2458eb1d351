"""A person's skill from their saved games, the level that follows it, and their puzzles."""

import itertools
import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from helpers import long
from ludo_agents import arena
from ludo_agents.players.spec import FURTHEST_SKILL
from ludo_cli.coach import skill
from ludo_cli.coach.kinds import Kind
from ludo_cli.coach.progress import matched
from ludo_cli.coach.puzzles import Drill
from ludo_cli.coach.skill import Slips, estimate
from ludo_cli.coach.summaries import sittings
from ludo_cli.screen.app import LudoApp
from ludo_cli.session.cast import Cast
from ludo_cli.session.lineup import Lineup
from ludo_cli.session.preferences import Preferences
from ludo_cli.session.saves import saved_games
from ludo_env import Record, Rules
from ludo_env.engine.rules import can_play, mixes
from ludo_env.support import jit
from piloting import asked, sees, until

ALONE = Cast({0: "human", 2: "match"})


@pytest.fixture
def plays(home, tmp_path):
    """An agent plays as a person, against Normal. Later calls give later games."""
    numbers = itertools.count()

    def play(agent, games, name=None, rules="star", **fields):
        folder = tmp_path / f"games-{next(numbers)}"
        (home / "finished").mkdir(parents=True, exist_ok=True)
        with jit.force(compiled=True):
            arena(
                {"it": agent, "normal-2": "normal-2"},
                rules,
                2 * games,
                len(saved_games("finished")),
                records=folder,
            )
        records = (Record.load(path) for path in sorted(folder.glob("*.ludo")))
        for record in (record for record in records if record.players[2] == "normal-2"):
            number = next(numbers)
            as_a_person = {
                "players": ("human", None, "normal-2", None),
                "names": (name, *[None] * 3),
            }
            path = home / f"finished/2020-01-01-{number // 60:04}{number % 60:02}-a.ludo"
            replace(record, **as_a_person, **fields).save(path)

    return play


@pytest.fixture(autouse=True)
def judged_compiled(monkeypatch):
    monkeypatch.setattr("ludo_cli.coach.summaries.WORTH_COMPILING", 2)


def people(ludo):
    return {person["name"]: person for person in json.loads(ludo("stats", "--json")[1])["people"]}


def dials_game(level, table="star,pawns=4 2"):
    """With just the slips that a dial player has on average."""
    dial, blind = skill._dial()[table], [0.2, 0.3, 0.5, 0.5, 0.3]
    row = skill.LEVELS.index(level)
    return Slips(table, 45, dial["shares"][row] @ blind, dial["totals"][row], blind)


def test_every_kind_of_game_has_a_table_whose_slips_fall_with_skill():
    tables = {
        skill.table_of(replace(rules, pawns=pawns), players)
        for rules, pawns, players in itertools.product(mixes(), (1, 2, 3, 4), (2, 3, 4))
        if can_play(rules, players)
    }
    assert tables == skill._dial().keys()
    for table, level in itertools.product(tables, skill.LEVELS):
        assert estimate([dials_game(level, table)] * 5).value == pytest.approx(level, abs=0.01)


def test_recent_games_count_more():
    weak, strong = [dials_game(20)] * 10, [dials_game(80)] * 10
    assert estimate(weak + strong).value > estimate(strong + weak).value + 15


@pytest.mark.slow
@pytest.mark.parametrize("level", [long(10), 30, long(50), 80])
def test_ten_games_of_a_dial_player_come_close(level, plays, ludo, size):
    names = [f"P{number}" for number in range(size(2, long=40))]
    for name in names:
        plays(f"skill:{level}", 10, name)
    found = people(ludo)
    assert np.mean([abs(found[name]["skill"] - level) <= 12 for name in names]) >= size(
        1, long=0.85
    )
    intervals = [found[name]["skill_interval"] for name in names]
    assert np.mean([low <= level <= high for low, high in intervals]) >= 0.9


def rearmost(states):
    progress = states.pawns[np.arange(len(states)), states.owner]
    return np.where(states.action_mask, progress, 99).argmin(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "truth"),
    [("heuristic", 37), (type("Rearmost", (), {"moves": staticmethod(rearmost)})(), -100)],
)
def test_the_interval_covers_a_player_of_another_style(agent, truth, plays, ludo):
    plays(agent, 10)
    low, high = people(ludo)[""]["skill_interval"]
    assert low <= truth <= high < 80


@pytest.mark.slow
def test_no_number_before_it_means_something_and_none_from_help(plays, ludo):
    plays("skill:0", 3)
    plays("swift", 3, helped=True)
    plays("swift", 2, rules="star,entry=any")
    person = people(ludo)[""]
    assert (person["skill"], person["skill_interval"], person["skill_games"]) == (None, None, 3)
    assert f"Skill shows after about {person['games_until_skill']} more game" in ludo("stats")[1]
    plays("skill:0", 3)
    person = people(ludo)[""]
    assert (person["skill"] < 15, person["skill_interval"][0]) == (True, -FURTHEST_SKILL)
    assert len(person["skill_over_time"]) == 2
    out = ludo("stats")[1]
    assert re.search(r"Skill \d+ \(at most \d+\), from [56] games", out)
    assert f"What costs you most: {person['costliest_kind']} (" in out
    assert len(re.findall(r"(?m)^ *\d* \|", out)) == 6


@pytest.mark.slow
@pytest.mark.usefixtures("no_word_on_luck")
def test_match_me_starts_low_follows_the_skill_and_says_what_it_chose(plays, ludo):
    command = "play", "--players", 2, "--rules", "star,pawns=3", "--level", "Match", "--seed", 1
    out = ludo(*command)[1]
    assert "Green (skill:10)\nMatch me chose skill:10 to begin with." in out
    assert Preferences.load().lineup.players == ("human", "match")
    plays("skill:90", 2)
    assert 35 <= int(matched(ALONE).level[6:]) <= 60
    plays("skill:90", 6)
    level, why = matched(ALONE)
    assert (80 <= int(level[6:]) <= 100, "for your skill of" in why) == (True, True)
    assert matched(replace(ALONE, names={0: "Bo"})).level == "skill:10"

    out = ludo(*command, typed="1\n" * 500)[1]
    assert Record.load(saved_games("finished")[0]).players[2] == level
    assert re.search(r"(?m)^Skill \d+ \(.*\), down \d+\.$", out)


@pytest.mark.slow(compiled=False)
async def test_the_menu_has_match_me_and_any_skill_and_a_rematch_is_matched_again(monkeypatch):
    app = LudoApp(Preferences(Lineup(players=("human", "match", "skill:33")), speed="instant"))
    async with app.run_test(size=(80, 24)) as pilot:
        await sees(app, "Match me")
        await sees(app, "Any skill")
        field = app.screen.query_one("#skill2")
        assert (field.display, field.value) == (True, "33")
        field.value = "101"
        await pilot.click("#begin")
        await sees(app, "A skill is a whole number from 0 to 100.")
        field.value = "10"
        await pilot.click("#begin")
        await asked(pilot, "roll")
        await sees(app, "Match me chose skill:10")
        await pilot.press("x")
        await sees(app, "Resign for")
        await pilot.press("y")
        await asked(pilot, "end")
        first = app.session
        monkeypatch.setattr("ludo_cli.coach.progress.BEGINNER", 45)
        await pilot.press("r")
        await until(lambda: app.session is not first)
        await asked(pilot, "roll")
        assert app.session.cast.players == {0: "human", 1: "skill:45", 2: "skill:10"}


@pytest.mark.slow
def test_puzzles_are_mixed_and_lean_toward_the_costliest_kind(plays):
    plays("skill:40", 12)
    drill, puzzles = Drill(Rules.preset("star"), 2, seed=1), []
    with jit.force(compiled=True):
        while puzzle := drill.next():
            puzzles.append(puzzle)
            drill.answer(puzzle, puzzle.choice.best)
    lost = sum((Counter(game.lost_by_kind) for game in sittings()[0]), Counter())
    kinds = [puzzle.kind for puzzle in puzzles]
    assert Counter(kinds).most_common(1) == [(lost.most_common(1)[0][0], 5)]
    assert len(set(kinds)) >= 3
    assert all(one != other for one, other in itertools.pairwise(kinds))
    assert all(puzzle.played is not None for puzzle in puzzles)


@pytest.mark.slow
def test_hards_puzzles_are_mixed_too():
    with jit.force(compiled=True):
        drill = Drill(Rules.preset("star"), 4, seed=2)
        kinds = Counter(drill.next().kind for _ in range(10))
    assert max(kinds.values()) <= 4, kinds
    assert kinds.keys() <= set(Kind)
