"""Where the time of `examples/ppo.py` goes, on one core: into our environment, or into PyTorch."""

import cProfile
import pstats
import sys

import torch
from common import ROOT, show, some

sys.path.append(str(ROOT / "examples"))

import ppo

STEPS = some(500_000)


def row(opponents: str) -> list[str]:
    settings = ppo.Settings()
    player = ppo.Player()
    envs = ppo.make_envs(settings, players=ppo.PLAYERS, opponents=opponents)
    list(ppo.train(player, envs, settings, steps=1, seed=0))  # it compiles
    *_, unprofiled = ppo.train(player, envs, settings, STEPS, seed=1)
    with cProfile.Profile(builtins=False) as profile:
        list(ppo.train(player, envs, settings, STEPS, seed=2))

    def seconds(file: str, function: str) -> float:
        """With all that it calls."""
        return sum(
            inside
            for (path, _, name), (_, _, _, inside, _) in pstats.Stats(profile).stats.items()
            if path.endswith(file) and name == function
        )

    ours = seconds("gym_vector.py", "step")
    parts = ours, seconds("ppo.py", "collect") - ours, seconds("ppo.py", "update")
    shares = (f"{part / sum(parts):.0%}" for part in parts)
    return [f"`{opponents}`", f"{unprofiled.steps / unprofiled.seconds:,.0f}", *shares]


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    heading = ["opponents", "steps a second", "the environment", "choosing moves", "learning"]
    show(heading, map(row, ("random", "skill:0", "swift")))
