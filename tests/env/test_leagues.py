"""Pools of opponents, and bots that reply inside the compiled step."""

import gymnasium
import numpy as np
import pytest
import torch

from helpers import first, long
from ludo_env import LudoError
from ludo_env.support import jit


def met(envs, info):
    numbers = info["opponents"][info["opponents"] >= 0]
    return [envs.unwrapped.opponent_names[number] for number in numbers]


def test_a_pool_has_weights_and_can_change_between_games():
    pool = {"random": 3, "heuristic": 1, first: 0}
    envs = gymnasium.make_vec("Ludo-v0", 120, players=2, pool=pool, max_steps=2)
    names = met(envs, envs.reset(seed=0)[1])
    assert 78 < names.count("random") == 120 - names.count("heuristic") < 102
    with pytest.raises(LudoError, match="did you mean 'easy'"):
        envs.set_pool(["eazy"])
    envs.set_pool([(first, 1)])
    infos = [envs.step(np.zeros(120, int))[4] for _ in range(3)]
    assert [met(envs, info) for info in infos] == [names, names, ["first"] * 120]


@pytest.mark.parametrize(
    "pool", [[], {"easy": -1, "hard": 2}, {"easy": 0}, {"easy": np.nan}, "easy"]
)
def test_bad_pools(pool):
    with pytest.raises(LudoError, match="pool"):
        gymnasium.make("Ludo-v0", pool=pool)


def test_a_batched_policy_gets_all_waiting_games_in_one_call():
    class Policy(torch.nn.Module):
        batched, sizes = True, []

        def forward(self, seen):
            self.sizes.append(len(seen["action_mask"]))
            return torch.as_tensor(seen["action_mask"]).argmax(dim=1)

    envs = gymnasium.make_vec("Ludo-v0", 20, rules="entry=any", opponents=[Policy()] * 3)
    envs.reset(seed=0)
    Policy.sizes.clear()
    envs.step(np.zeros(20, int))
    assert Policy.sizes == sorted(Policy.sizes, reverse=True)  # each game leaves for good
    assert Policy.sizes[0] > 12


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", ["star,pawns=2", long("teams,entry=one_or_six,no_exact_home,pawns=2")]
)
def test_compiled_replies_and_threads_change_no_game(rules, size):
    def history(games, **options):
        pool = ["random", "heuristic", "easy", "hard", "swift", first]
        envs = gymnasium.make_vec(
            "Ludo-v0", games, rules=rules, pool=pool, reward="shaped", events=True, **options
        )
        envs.reset(seed=list(range(games)))
        steps = [envs.step(np.full(games, step % 2)) for step in range(size(40, long=70))]
        return [
            [part[:5].tolist() for part in (s[0]["observation"], s[1], s[4]["events"])]
            for s in steps
        ]

    with jit.force(compiled=False):
        interpreted = history(5)
    assert interpreted == history(64) == history(64, threads=3)
