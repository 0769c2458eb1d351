"""An agent behaves the same in each of its forms, whoever asks it."""

import copy
import gc
import pickle
import random
import re
import weakref

import gymnasium
import numpy as np
import pytest
import torch

import forms
from forms import NOTES
from helpers import ROOT, TINY, first, long, needs_fork, python
from ludo_agents import arena, compare, dataset, grade, load
from ludo_agents.players import trained
from ludo_agents.players.spec import Spec
from ludo_cli.session.saves import saved_games
from ludo_env import AgentError, FileError, LudoError, Record
from ludo_env.batch import States
from ludo_train import train

pytestmark = pytest.mark.slow

RULES = "entry=any,no_exact_home,pawns=2"
CLASSES = [way + kind for way in ("Acts", "Moves", "Values") for kind in ("", "AsSubclass")]
FORMS = [(name, by) for name in ("function", *CLASSES) for by in ("object", "file", "module")]


def made(name, by):
    if by == "object":
        return forms.function if name == "function" else getattr(forms, name)()
    return f"{ROOT / 'tests/forms.py' if by == 'file' else 'forms'}:{name}"


def in_an_arena(agent, *_):
    result = arena([agent, "easy"], RULES, 4)
    return result["rolls_per_game"], result["agents"][0]["win_rate"]


def in_a_comparison(agent, *_):
    return compare(agent, "random", RULES, games=2, threads=2)["difference"]


def in_a_grade(agent, *_):
    return grade(agent, RULES, 2, judge="easy")["points_lost"]


def in_a_dataset(agent, folder, _):
    dataset(folder / "a.npz", agent, RULES, 2, 2, judge="easy")
    with np.load(folder / "a.npz") as data:
        return data["action"].tolist()


def in_an_environment(agent, *_):
    env = gymnasium.make("Ludo-v0", rules=f"{RULES},teams", opponents="random", partner=agent)
    env.reset(seed=0)
    return [env.step(0)[0]["observation"].tolist() for _ in range(12)]


def in_a_league(agent, *_):
    envs = gymnasium.make_vec("Ludo-v0", 3, rules=RULES, players=2, pool=["random"], max_steps=8)
    envs.reset(seed=0)
    envs.set_pool([agent])
    return [envs.step([0, 1, 0])[0]["observation"].tolist() for _ in range(24)]


def in_training(agent, folder, _):
    settings = {"opponents": agent, "rules": RULES, "players": 2, "all_faces": True, "games": 1}
    train(folder / "run", TINY | settings | {"parallel_games": 4, "optimizer": "adam"})
    return (folder / "run/agent.safetensors").read_bytes()


def in_the_game(agent, _, ludo):
    assert ludo("play", "--watch", "--rules", RULES, "--seed", 1, "--level", agent, "easy")[0] == 0
    return Record.load(saved_games("finished")[0]).rolls


TEXT_ONLY = (in_training, in_the_game)
LUDO_V0 = (in_an_environment, in_a_league)
PLACES = (in_an_arena, in_a_comparison, in_a_grade, in_a_dataset, *LUDO_V0, *TEXT_ONLY)


def check_notes(name, place):
    """The one rule: seeded before each piece, told of each game, and asked only real choices."""
    notes = NOTES.take()
    if place is in_training:  # before it, another instance plays in the run's rehearsal
        del notes[: max((i for i, note in enumerate(notes) if note[0] == "seeded"), default=0)]
    kinds, told = [note[0] for note in notes], set()
    assert kinds.count("asked") + kinds.count("valued") > 2
    if name != "function":
        pieces = 2 if place in (in_an_arena, in_a_dataset) else 1
        assert (kinds[0], kinds.count("seeded")) == ("seeded", pieces)
        assert notes[0][1] in range(2**32)
    for kind, *rest in notes:
        if kind == "told":
            told |= set(zip(*rest, strict=True))
        elif kind == "valued":
            assert set(rest[0]) <= {game for game, _ in told}
        elif kind == "asked":
            states, games, seats = rest
            assert name == "function" or set(zip(games, seats, strict=True)) <= told
            choices = np.bincount(states.afterstates(distinct=place not in LUDO_V0).rows)
            assert (len(choices), choices.min() > 1) == (len(states), True)
            assert len(set(games)) == len(games) or name == "function"  # no rolls that never were


@pytest.mark.parametrize("place", PLACES)
def test_every_form_plays_the_same_games_by_the_same_rule(place, tmp_path, ludo, size):
    objects = [form for form in FORMS if form[1] == "object"]
    texts = [form for form in FORMS if form[1] != "object"]
    # Each text starts a process, so each place takes its own share of those.
    share = texts[PLACES.index(place) % 7 :: 7]
    if place in TEXT_ONLY:
        chosen = size(share, long=texts)
    else:
        chosen = size(objects[PLACES.index(place) % 2 :: 2] + share[:1], long=objects + texts)
    results = []
    for index, (name, by) in enumerate(chosen):
        (tmp_path / str(index)).mkdir()
        results.append(place(made(name, by), tmp_path / str(index), ludo))
        check_notes(name, place)
    assert results == results[:1] * len(results)


@pytest.mark.parametrize(
    ("name", "by"), [form if form[1] == "object" else long(*form) for form in FORMS]
)
def test_every_form_answers_its_owner(name, by):
    agent, position = load(made(name, by)), "red=y,y,y,y green=3,20,y,9 turn=green"
    states = States.of("star", [position], [2])
    assert agent.choose("star", [position], [2]) == agent.moves(states).tolist() == [1]
    assert agent.act(states.observe()).tolist() == [1]


class Drawing:
    def __init__(self, draw):
        self.draw = draw

    def act(self, seen):
        legal = seen["action_mask"].nonzero()[0]
        return legal[int(self.draw() * len(legal))]


@pytest.mark.parametrize("draw", [random.random, np.random.rand, lambda: torch.rand(())])
@pytest.mark.parametrize("place", [in_an_arena, in_an_environment])
def test_the_seed_fixes_what_an_agent_draws_from_global_generators(draw, place):
    def generators():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    drawn = []
    agent = Drawing(lambda: drawn.append(float(draw())) or drawn[-1])
    before, result = generators(), place(agent)
    assert (generators(), len(set(drawn))) == (before, len(drawn))
    draw()
    assert place(agent) == result
    assert drawn[: len(drawn) // 2] * 2 == drawn != []


class Both(forms.Values):
    def act(self, seen):
        return first(seen)


@pytest.mark.parametrize("judge", [Both, lambda: load(Both()), forms.ValuesAsSubclass])
def test_a_judge_is_seeded_and_told_of_games_and_may_have_act_too(judge, tmp_path):
    grade("easy", RULES, 2, judge=judge())
    check_notes("judge", in_a_grade)
    dataset(tmp_path / "a.npz", "easy", RULES, 2, 2, judge=judge())
    check_notes("judge", in_a_dataset)


def test_values_that_are_no_chances_are_refused_in_a_judge_and_remarked_on_in_a_player(
    tmp_path, caplog
):
    class Percent(forms.Values):
        def values(self, states):
            return 100 * super().values(states)

    arena([Percent(), "random"], RULES, 2)
    assert caplog.text.count("should be chances from 0 to 1") == 1
    with pytest.raises(AgentError, match="a judge's values are from 0 to 1; 'leader' gave 0 to"):
        grade("easy", RULES, 2, judge=Percent())
    with pytest.raises(AgentError, match="from 0 to 1"):
        dataset(tmp_path / "a.npz", games=1, judge=Percent())
    assert not list(tmp_path.glob("*.npz"))


def test_a_bot_that_is_loaded_again_serves_the_games_that_begin(tmp_path):
    def write(version):
        text = f"""
import forms
class Bot(forms.Moves):
    def moves(self, states):
        forms.NOTES.append([{version}])
        return super().moves(states)
"""
        (tmp_path / "bot.py").write_text(text + " " * version, encoding="utf-8")

    def versions():
        NOTES.take()
        numbers = [envs.step([0, 0])[4]["opponents"].max() for _ in range(4)]
        return {note[0] for note in NOTES.take() if note[0] in (1, 2)}, set(numbers)

    name = f"{tmp_path / 'bot.py'}:Bot"
    write(1)
    envs = gymnasium.make_vec("Ludo-v0", 2, rules="entry=any", pool=[name], max_steps=8)
    envs.reset(seed=0)
    write(2)
    with pytest.raises(LudoError, match="unknown agent"):
        envs.set_pool([name, "eazy"])
    assert versions() == ({1}, {0})
    envs.set_pool([name])
    assert [versions(), versions()] == [({1}, {0}), ({2}, {0})]
    assert envs.opponent_names == (name,)


@pytest.mark.parametrize("as_method", [False, True])
def test_an_object_that_returns_to_the_pool_has_its_number_and_is_not_kept_alive(as_method):
    def meets(pool):
        envs.set_pool(pool)
        number = envs.reset()[1]["opponents"].max()
        envs.set_pool(pool)  # by now, the earlier ones play no game
        return number

    agent = forms.Acts()
    envs = gymnasium.make_vec("Ludo-v0", 1, rules=RULES, players=2, pool=["random"])
    turns = [
        meets([agent.act if as_method else agent] if plays else ["random"]) for plays in (1, 0) * 2
    ]
    assert turns == [1, 0, 1, 0]
    assert pickle.loads(pickle.dumps(envs)).opponent_names == copy.deepcopy(envs).opponent_names
    alive = weakref.ref(agent)
    del agent
    gc.collect()
    assert alive() is None


def test_errors_name_the_file_and_the_line(tmp_path):
    path = tmp_path / "bot.py"
    for text, line in (("import json\n\ndef act(seen):\n    json.loads('')", 4), ("\n1 / 0", 2)):
        path.write_text(text, encoding="utf-8")
        with pytest.raises(AgentError, match=re.escape(f"bot.py, line {line})")):
            arena([f"{path}:act", "random"], RULES, 2)
    with pytest.raises(FileError, match=r"bot\.js is no agent: give a run's folder"):
        load(str(path.rename(tmp_path / "bot.js")))


@needs_fork
@pytest.mark.long
def test_a_pytorch_opponent_in_forked_environments():
    script = """
import gymnasium, ludo_env, torch
torch.set_num_threads(2)
def heavy(seen):
    (torch.ones(600, 600) @ torch.ones(600, 600)).exp()
    return seen["action_mask"].argmax()
heavy({"action_mask": torch.ones(4)})
envs = gymnasium.make_vec(
    "Ludo-v0", 2, "async", {"context": "fork"}, rules="entry=any", opponents=heavy
)
envs.reset(seed=0)
print(len(envs.step([0, 0])[1]))
envs.close()
"""
    assert python("-c", script) == "2\n"


@needs_fork
def test_a_forked_child_runs_pytorch_on_one_thread(monkeypatch):
    hooks, threads = [], []
    monkeypatch.setattr("os.register_at_fork", lambda after_in_child: hooks.append(after_in_child))
    monkeypatch.setattr(torch, "set_num_threads", threads.append)
    trained.survive_forks.cache_clear()
    load(first)
    hooks[0]()
    trained.survive_forks.cache_clear()
    assert threads == [1]


@pytest.mark.parametrize(
    ("text", "exact", "stored", "runs_code"),
    [
        (" Hard ", "hard-3", "hard-1", False),
        ("expert + 3", "expert-3+3", "expert-1+3", False),
        ("normal-2", "normal-2", "normal-2", False),
        ("random", "random", "random", False),
        ("runs/lr=0.1", "runs/lr=0.1", "runs/lr=0.1", False),
        (r"C:\runs\a", r"C:\runs\a", r"C:\runs\a", False),
        ("a@model=m.py:Net+1", "a@model=m.py:Net+1", "a@model=m.py:Net+1", True),
        (r"C:\m.py:bots.act", r"C:\m.py:bots.act", r"C:\m.py:bots.act", True),
    ],
)
def test_what_a_text_says(text, exact, stored, runs_code):
    spec = Spec.parse(text)
    assert (str(spec.exact), str(Spec.parse(text, stored=True).exact)) == (exact, stored)
    assert spec.runs_code == runs_code


def test_another_package_offers_opponents_by_name(tmp_path, monkeypatch):
    (info := tmp_path / "theirs-1.dist-info").mkdir()
    files = {
        info / "METADATA": "Name: theirs\nVersion: 1",
        info / "entry_points.txt": "[ludo_env.opponents]\ntheirs = their_bots:find",
        tmp_path / "their_bots.py": "import forms, ludo_env\ndef find(name):\n"
        "    if name != 'leader': raise ludo_env.LudoError('not ours')\n    return forms.Values()",
    }
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert in_an_environment("leader") == in_an_environment(forms.function)
    with pytest.raises(AgentError, match="did you mean 'hard'"):
        in_an_environment("hrad")
