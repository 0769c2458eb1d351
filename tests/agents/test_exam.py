"""The exam: its papers, its scores and its faults."""

import hashlib
import itertools
import json
import runpy

import numpy as np
import pytest

from helpers import PRESETS, ROOT, first, program, timeless
from ludo_agents import grade
from ludo_agents.measures.exam import FORMAT, read_paper
from ludo_env import FileError, LudoError

pytestmark = pytest.mark.slow
FILE = ROOT / "checkpoints/exam-1.safetensors"
PAPERS = list(itertools.product(PRESETS, (2, 4)))


def test_an_edition_never_changes():
    assert FILE.stat().st_size < 10**6
    assert hashlib.sha256(FILE.read_bytes()).hexdigest()[:16] == "63d3656fd6b5f7c4"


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


def test_the_tool_makes_the_same_decisions_and_labels_again():
    made = next(runpy.run_path(str(ROOT / "tools/exam.py"))["labelled"]("open", 2, 72, 16))
    states, chances, errors = read_paper(FILE, "open", 2)[0]
    assert (made.states.position(0), made.states.die[0]) == (states.position(0), states.die[0])
    legal = states.action_mask[0] == 1
    assert made.chances[0, legal] == pytest.approx(chances[0, legal], abs=1e-5)
    assert made.errors[0] == pytest.approx(errors[0], abs=1e-5)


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
    assert (printed["rules"], printed["players"], printed["exam"]) == ("classic", 2, 1)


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
