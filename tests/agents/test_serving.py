"""`ludo serve` makes any agent a program."""

import io
import json

import numpy as np
import pytest

import forms
from helpers import ROOT, SHORT, long, nameless, program
from ludo_agents import arena, load
from ludo_agents.serving import serve
from ludo_env import LudoError

QUESTION = {"rules": "star", "position": "red=28,9,y,y green=4,y,y,y turn=red", "die": 2}


def answers(agent, *lines, seed=0, as_json=False):
    texts = [line if isinstance(line, str) else json.dumps(QUESTION | line) for line in lines]
    out = io.BytesIO()
    serve(agent, seed, io.BytesIO("\n".join(texts).encode()), out, as_json)
    return list(map(json.loads, out.getvalue().splitlines()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "flags"),
    [
        ("heuristic", ["--json"]),
        long("hard", ["--json"]),
        long(f"{ROOT / 'tests/forms.py'}:Moves", []),
    ],
)
def test_a_served_agent_plays_as_it_does_here(agent, flags):
    served = program("-m", "ludo_cli", "serve", agent, *flags)
    results = [arena([own, "easy"], SHORT, 4, move_seconds=30) for own in (served, agent)]
    assert nameless(results[0]) == nameless(results[1])


def test_it_answers_any_client():
    (best,) = load("hard").choose("star", [QUESTION["position"]], [2])
    stuck = {"position": "red=y,y,y,y green=4,y,y,y turn=red"}
    lines = f"\ufeff{json.dumps(QUESTION)}\r", " ", {"legal": [1]}, stuck, {}
    assert answers("hard", *lines) == [best, 1, -1, best]


def test_as_json_it_repeats_the_id_and_gives_any_chances():
    (chances,) = load("hard").move_chances("star", [QUESTION["position"]], [2])
    stuck = {"id": "x", "legal": []}
    whole, narrowed, none = answers("hard", {"id": 41}, {"legal": [1]}, stuck, as_json=True)
    expected = [*chances[:2].tolist(), None, None]
    assert whole == {"id": 41, "pawn": np.nanargmax(chances), "chances": expected}
    assert narrowed == {"pawn": 1, "chances": [None, chances[1], None, None]}
    assert none == {"id": "x", "pawn": None, "chances": [None] * 4}
    assert answers("heuristic", {"id": 1, "legal": [0]}, as_json=True) == [{"id": 1, "pawn": 0}]


def drawing(seen):
    return np.random.choice(seen["action_mask"].nonzero()[0])


@pytest.mark.parametrize("agent", ["random", drawing])
def test_random_choices_follow_a_lines_seed_or_else_the_commands(agent):
    plain = answers(agent, *[{}] * 20)
    assert plain == answers(agent, *[{}] * 20) != answers(agent, *[{}] * 20, seed=1)
    seeded = [{"seed": seed} for seed in range(20)]
    assert answers(agent, *seeded) == answers(agent, *seeded[::-1], seed=1)[::-1]
    assert set(plain) == set(answers(agent, *seeded)) == {0, 1}


def test_an_agent_with_memory_is_told_of_each_game_once():
    answers(forms.Moves(), {"game": "a"}, {"game": 7}, {"game": "a"})
    told = [note[1].tolist() for note in forms.NOTES.take() if note[0] == "told"]
    assert told == [[0], [1]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "it is not JSON"),
        ("[]", "expected a JSON object"),
        ({"die": 7}, "the die"),
        ({"rules": None}, "it has no rules"),
        ({"seed": "x"}, "the seed"),
        ({"more": "x" * 2**16}, "it is longer than 64 KiB"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(LudoError, match=f"line 2: {cause}"):
        answers("random", {}, line)
