"""The exam: its papers, its scores and its faults."""

import hashlib
import itertools
import json
import runpy
import sys

import numpy as np
import pytest

from helpers import FIXTURES, PRESETS, ROOT, first, program, timeless
from ludo_agents import arena, grade
from ludo_agents.measures.papers import FORMAT, read_paper
from ludo_env import FileError, LudoError

pytestmark = pytest.mark.slow
FILE = ROOT / "checkpoints/exam-2.safetensors"
PAPERS = list(itertools.product(PRESETS, (2, 4)))


def test_an_edition_never_changes():
    assert FILE.stat().st_size < 10**6
    assert hashlib.sha256(FILE.read_bytes()).hexdigest()[:16] == "a4718a828536c97f"


@pytest.mark.parametrize(("preset", "players"), PAPERS)
def test_two_hundred_decisions_tell_three_agents_apart(preset, players):
    states, chances, _ = read_paper(FILE, preset, players)[0]
    assert len(states) == 1000
    assert (states.seated.sum(axis=1) == players).all()
    assert np.bincount(states.afterstates(distinct=True).rows).min() > 1
    assert np.median(np.nanmax(chances, 1) - np.nanmin(chances, 1)) > 0.015
    names = "hard", "heuristic", "random"
    results = [grade(name, preset, players=players, decisions=200) for name in names]
    bounds = [bound for result in results for bound in result["interval"]]
    assert bounds == sorted(bounds)


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    return runpy.run_path(str(ROOT / "tools/exam.py"))


def test_the_tool_makes_the_same_labels_again(tool):
    states, chances, errors = read_paper(FILE, "open", 2)[0]
    made = next(tool["labels"](states, 72, 16, tool["key_of"]("open", 2)))
    assert made[0] == pytest.approx(chances[0], abs=1e-5, nan_ok=True)
    assert made[1] == pytest.approx(errors[0], abs=1e-5)


def test_the_tool_finds_the_same_scores_of_the_dial_again(tool):
    paper, details = read_paper(FILE, "star", 4)
    assert tool["dial_scores"](paper) == pytest.approx(details["dial"]["star.4"], abs=0.002)


def test_the_tool_chooses_questions_that_even_each_other_out(tool):
    pool = read_paper(FILE, "star", 2)[0].states
    misfit = np.random.default_rng(0).normal(0.5, 1, (len(pool), 3))
    rows = tool["chosen"](pool, misfit, 60, 0).game
    assert len(set(rows)) == 60
    assert np.abs(misfit[rows].mean(axis=0)).max() < 0.05


@pytest.mark.parametrize(("preset", "players"), PAPERS)
def test_no_habit_that_goes_by_numbers_differs_from_random(preset, players, tool):
    paper = read_paper(FILE, preset, players)[0]
    for count in (200, 1000):
        states, chances, _ = paper.part(slice(count))
        guesses = 100 * (np.nanmax(chances, 1) - np.nanmean(chances, 1))
        for habit in tool["BY_NUMBER"].values():
            gaps = tool["points_lost"](habit, states, chances) - guesses
            assert abs(gaps.mean()) < 3 * gaps.std() / count**0.5


def test_blind_habits_stand_to_random_as_in_games(tool):
    for habit in map(tool["BY_PLACE"].get, ("rearmost", "foremost")):
        result = grade(habit, "star", decisions=200)
        wins = arena([habit, "random"], "star", 1000)["agents"][0]["win_rate"]
        assert (result["points_per_decision"] < result["random_points"]) == (wins > 0.5)


def test_a_score_resembles_the_skill_of_the_dial():
    misses = 0
    for (preset, players), skill in itertools.product(PAPERS, (10, 30, 50, 70, 90)):  # held out
        result = grade(f"skill:{skill}", preset, players=players, decisions=1000)
        low, high = result["skill_interval"]
        misses += not low < skill < high
        assert high - low < 35
        assert f"a skill of {result['skill']:.0f} (" in result.report()
    assert misses <= 3  # of thirty 95% intervals


@pytest.mark.parametrize("is_batched", [False, True])
def test_each_question_is_asked_once_and_a_fault_is_only_its_own(is_batched):
    asked = []

    def shy_of_sixes(seen):
        dice = np.atleast_2d(seen["observation"])[:, 24:30].argmax(axis=1) + 1
        asked.extend(dice)
        assert 6 not in dice
        return seen["action_mask"].argmax(axis=-1)

    shy_of_sixes.batched = is_batched
    result = grade(shy_of_sixes, "star", decisions=40, on_fault="random")
    assert asked == read_paper(FILE, "star", 2)[0].states.die[:40].tolist()
    assert 0 < result["faults"]["crash"] == asked.count(6) < 40


def test_version_1_of_the_format_in_the_first_edition():
    paper, details = read_paper(FIXTURES / "exam-1.safetensors", "star", 2)
    _, chances, _ = paper.part(slice(100))
    guess = 100 * (np.nanmax(chances, 1) - np.nanmean(chances, 1)).mean()
    assert (details["edition"], guess) == (1, pytest.approx(2.940563864))


def test_the_score_is_what_the_answers_lose_by_the_labels():
    states, chances, _ = read_paper(FILE, "star", 4)[0]
    asked = []

    class Noting:
        def moves(self, own):
            asked.extend(map(own.position, range(len(own))))
            return own.action_mask.argmax(axis=1)

    result = grade(Noting(), "star", players=4, decisions=50, seed=3)
    assert asked == [states.position(row) for row in range(50)]
    lost = (
        100 * (np.nanmax(chances, 1) - chances[np.arange(1000), states.action_mask.argmax(1)])[:50]
    )
    assert result["points_per_decision"] == pytest.approx(lost.mean())
    assert result["best_moves"] == (lost == 0).mean()
    assert result["costliest"][0]["points_lost"] == pytest.approx(lost.max())
    kinds = result["kinds"].values()
    assert sum(own["decisions"] for own in kinds) == result["decisions"] == 50
    total = sum(own["decisions"] * (own["points_per_decision"] or 0) for own in kinds)
    assert total == pytest.approx(lost.sum())
    assert 0.1 < result["label_noise"] < 0.6


def test_answers_that_are_no_move_are_faults():
    class Rambling:
        def moves(self, states):
            return ["I would roll again"] * len(states)

    guessed = grade(Rambling(), decisions=30, on_fault="random")
    assert guessed["faults"]["unreadable"] == 30
    assert guessed["points_per_decision"] == guessed["random_points"]
    assert "I would roll again" in guessed.report()
    forfeited = grade(Rambling(), decisions=30, on_fault="forfeit")
    assert forfeited["points_per_decision"] > 25 > guessed["points_per_decision"]


def test_a_program_sits_it_as_a_function_does(ludo, tmp_path):
    bot = tmp_path / "bot.py"
    loop = "for line in sys.stdin: print(json.loads(line)['legal'][0], flush=True)"
    bot.write_text(f"import json, sys\n{loop}", encoding="utf-8")
    printed = json.loads(ludo("grade", program(bot), "--decisions", 40, "--json")[1])
    names = {"name": "", "player": ""}
    assert timeless(printed) | names == timeless(grade(first, decisions=40)) | names
    assert (printed["rules"], printed["players"], printed["exam"]) == ("classic", 2, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"decisions": 0}, "decisions must be"),
        ({"decisions": 1001}, "has 1,000 decisions"),
        ({"rules": "classic,pawns=2"}, "full game under classic, star, open"),
        ({"rules": "star,no_home_bonus"}, "not star,no_home_bonus"),
        ({"players": 3}, "2 or 4 players"),
        ({"players": ["red", "blue"]}, "usual seats"),
        ({"judge": "hard"}, "no judge"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(LudoError, match=message):
        grade("random", **{"decisions": 10} | arguments)


def test_a_damaged_file_is_refused(tmp_path):
    tensors, details = FORMAT.read(FILE)
    tensors["star.2.die"][0] = 9
    (path := tmp_path / "exam.safetensors").write_bytes(FORMAT.pack(tensors, details))
    with pytest.raises(FileError, match="damaged: row 0: the die"):
        read_paper(path, "star", 2)
