"""A user's agents: from files, with `act`, `moves` or `values`, and with their mistakes."""

import json
import sys

import gymnasium
import numpy as np
import pytest
import torch

from helpers import decisions, first, python, timeless
from ludo_agents import Agent, ValueAgent, arena, grade, load
from ludo_env import AgentError, Rules
from ludo_env.batch import States
from ludo_env.bots import bot

HARD = load("hard-1")
START = "star", [Rules().start()], [6]
OWN = """
def last(observation):
    return observation["action_mask"].nonzero()[0][-1]

class First:
    def act(self, observation):
        return observation["action_mask"].argmax()
"""


def test_own_agents_load_from_files_and_modules(tmp_path, monkeypatch):
    folder, path = tmp_path / "mes pièces", list(sys.path)
    folder.mkdir()
    (folder / "my_agents.py").write_text(OWN, encoding="utf-8")
    monkeypatch.chdir(folder)
    for spec, pawn in ((f"{folder}/my_agents.py:last", 3), ("my_agents:First", 0)):
        assert load(spec).choose(*START) == [pawn]
    for spec, cause in (
        ("my_agents.py:lats", "did you mean 'last'"),
        ("my_agents.py", "say which function"),
        ("missing.py:act", "FileNotFoundError"),
        ("no_such_module:act", "ModuleNotFoundError"),
    ):
        with pytest.raises(AgentError, match=cause):
            load(spec)
    assert sys.path == path


@pytest.mark.parametrize("answer", [7, -1, 2**40, 0.0])
def test_what_a_subclass_picks_is_checked(answer):
    class Wild(Agent):
        def pick(self, states, dice, noise):
            return np.full(len(states), answer)

    for attempt in (
        lambda: Wild("wild").choose(*START),
        lambda: arena([Wild("wild"), "random"], games=2),
    ):
        with pytest.raises(AgentError, match="agent 'wild' chose an illegal move"):
            attempt()


def test_a_subclass_is_shown_no_key_that_leads_to_the_dice(monkeypatch):
    shown, true = [], []

    class Spy(Agent):
        def pick(self, states, dice, noise):
            shown.extend(noise.tolist())
            return states.action_mask.argmax(axis=1)

    def noting(bot, states, noise):
        true.extend(noise.tolist())
        return original(bot, states, noise)

    original = bot.ask
    monkeypatch.setattr(bot, "ask", noting)
    arena([Spy("spy"), "random"], "entry=any,pawns=2", 2)
    assert (len(set(shown)) > 9, set(shown) & set(true)) == (True, set())


def test_a_subclass_with_its_own_act_is_asked_through_it():
    class First(Agent):
        def act(self, observation):
            return observation["action_mask"].argmax(axis=1)

    results = [arena([agent, "random"], "star,pawns=2", 4) for agent in (First("first"), first)]
    assert timeless(results[0]) == timeless(results[1])


class Faulty:
    batched = True

    def __init__(self, **methods):
        vars(self).update(methods)


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"act": first, "seed": lambda seed: 1 / 0}, "raised ZeroDivisionError.* in `seed`"),
        (
            {"act": lambda seen: (seen["action_mask"].argmax(axis=1), None)},
            "one pawn for each|illegal",
        ),
        (
            {"act": lambda seen: torch.zeros(len(seen["action_mask"]), requires_grad=True)},
            "not 0.0",
        ),
        ({"moves": lambda states: 0}, "one pawn for each"),
        ({"values": lambda states: np.zeros(len(states))}, r"numbers of shape \(\d+, 4\)"),
        ({"values": lambda states: np.full((len(states), 4), np.nan)}, r"gave \[nan.* in red="),
        ({"values": lambda states: states.nothing}, "raised AttributeError.* in red="),
    ],
)
def test_a_faulty_agent_gets_one_clear_error(methods, cause):
    with pytest.raises(AgentError, match=f"agent 'Faulty'.*({cause})"):
        arena([Faulty(**methods), "random"], games=2)


class Borrowed(torch.nn.Module):
    """Hard's values as a tensor with a gradient, and with nonsense where they do not matter."""

    def __init__(self):
        super().__init__()
        self.sizes = []

    def values(self, states):
        self.sizes.append(len(states))
        matters = states.seated & ~states.winners.any(axis=1, keepdims=True)
        return torch.tensor(np.where(matters, HARD.values(states), 0.3), requires_grad=True)


@pytest.mark.slow
def test_a_value_function_gets_all_that_hard_has():
    own, (positions, dice) = Borrowed(), (items[::-25] for items in decisions("star", 3))
    assert isinstance(load(own), ValueAgent)
    for depth in (0, 1):
        mine, hard = load(own, lookahead=depth), load(f"hard-1+{depth}")
        assert mine.name == f"Borrowed+{depth}"
        for method in ("choose", "move_chances"):
            results = (getattr(agent, method)("star", positions, dice) for agent in (mine, hard))
            assert np.array_equal(*results, equal_nan=True)
    own.sizes.clear()
    deep = load(own, lookahead=2).win_chances("star", positions[3:6])
    assert np.array_equal(deep, load("expert-1").win_chances("star", positions[3:6]))
    assert len(own.sizes) == 2  # a batch for each roll

    games = []
    for opponent in (own, "hard-1"):
        env = gymnasium.make("Ludo-v0", players=2, opponents=opponent)
        env.reset(seed=0)
        games.append([env.step(1)[0]["observation"].tolist() for _ in range(15)])
    assert games[0] == games[1]


@pytest.mark.slow
@pytest.mark.usefixtures("solved")
def test_and_is_rated_and_graded_as_hard_is():
    for measure in (
        lambda a: arena([a, "easy"], games=30)["agents"][0],
        lambda a: grade(a, games=30),
    ):
        own = measure(Borrowed()) | {"name": "hard-1", "player": "hard-1"}
        assert timeless(own) == timeless(measure("hard-1"))


def test_a_policy_with_a_layer_named_values_is_still_a_policy():
    class ActorCritic(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.values = torch.nn.Linear(85, 1)

        def forward(self, seen):
            return first(seen)

    assert load(ActorCritic()).choose(*START) == [0]
    with pytest.raises(AgentError, match="is no agent"):
        load({"hard": 1})


def test_lookahead_needs_values():
    with pytest.raises(AgentError, match="'random' has no `values`"):
        load("random+1")
    with pytest.raises(AgentError, match="lookahead already"):
        load("hard+1", lookahead=2)


def test_moves_gives_minus_one_where_none_may_move():
    class Last:
        def moves(self, states):
            return torch.tensor(3 - states.action_mask[:, ::-1].argmax(axis=1))

    states = States.of("star", [Rules().start()] * 3, [6, 1, None])
    assert load(Last()).moves(states).tolist() == [3, -1, -1]


def test_an_agent_names_its_kind_of_observation():
    class Planes:
        observation = "planes"

        def act(self, seen):
            assert seen["observation"].shape == (38, 59)
            return HARD.act(seen)

    positions, dice = (items[::40] for items in decisions("star"))
    assert load(Planes()).choose("star", positions, dice) == HARD.choose("star", positions, dice)


class Diary:
    """Remembers the own progress that it last saw in each game and seat."""

    def __init__(self):
        self.home, self.begun = {}, 0

    def on_new_games(self, games, seats):
        self.home |= dict.fromkeys(zip(games, seats, strict=True), 0)
        self.begun += len(games)

    def act(self, seen):
        key, home = (seen["game"], seen["seat"]), (seen["observation"][:4] == 1).sum()
        assert self.home[key] <= home  # pawns never leave home, unless a new game went untold
        self.home[key] = home
        return first(seen)


def test_an_agent_with_memory_is_told_the_games_and_when_they_begin():
    diary = Diary()
    arena([diary, "random"], "star,pawns=2", 4)
    assert diary.begun == 4
    envs = gymnasium.make_vec("Ludo-v0", 2, rules="entry=any,pawns=2", players=2, opponents=diary)
    envs.reset(seed=0)
    ended = sum(envs.step([0, 1])[2].sum() for _ in range(130))
    assert diary.begun - 4 in range(ended, ended + 3)
    assert ended >= 4


@pytest.mark.slow
def test_an_agent_that_prints_leaves_json_alone(tmp_path, size):
    noisy = "import os\nprint('loading')\ndef act(seen):\n    os.write(1, b'thinking')\n"
    (tmp_path / "noisy.py").write_text(
        noisy + "    return seen['action_mask'].argmax()", encoding="utf-8"
    )
    for command in size(["arena"], long=["arena", "compare"]):
        table = "noisy.py:act", "random", "--games", 2
        out = python("-m", "ludo_cli", command, *table, "--json", cwd=tmp_path)
        assert json.loads(out)["games"] == 2
