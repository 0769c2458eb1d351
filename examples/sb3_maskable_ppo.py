"""sb3-contrib's MaskablePPO, with subprocess environments and an evaluation callback."""

import warnings
from pathlib import Path

import gymnasium
import torch
from rating import Batched, flags, leave_agent, rate
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import ludo_env  # noqa: F401 - registers Ludo-v0

ENVS = 4


def make_env() -> gymnasium.Env:
    return gymnasium.make(
        "Ludo-v0", rules="star", opponents="random", reward="shaped", skip_forced=True, flat=True
    )


def train(steps: int, seed: int, out: Path) -> None:
    envs = make_vec_env(make_env, ENVS, seed, vec_env_cls=SubprocVecEnv)
    judges = make_vec_env(make_env, 1, seed + ENVS, vec_env_cls=SubprocVecEnv)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda left: 1e-2 * left,
        n_steps=512,
        batch_size=512,
        n_epochs=4,
        gamma=0.995,
        gae_lambda=0.75,
        # The observation says what each move does, so a linear policy learns soonest.
        policy_kwargs={"net_arch": {"pi": [], "vf": [64, 64]}},
        seed=seed,
        device="cpu",
    )
    model.learn(
        steps,
        MaskableEvalCallback(judges, n_eval_episodes=20, eval_freq=max(1, steps // ENVS // 4)),
    )
    model.save(out / "model.zip")
    envs.close()
    judges.close()


def trained(out: Path) -> Batched:
    model = MaskablePPO.load(out / "model.zip", device="cpu")
    return Batched(
        lambda seen: model.predict(
            seen["observation"], action_masks=seen["action_mask"], deterministic=True
        )[0]
    )


if __name__ == "__main__":
    arguments = flags(__doc__, steps=300_000)
    torch.set_num_threads(1)
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make("Ludo-v0"))
    train(arguments.steps, arguments.seed, arguments.out)
    rate(leave_agent(arguments.out), arguments.games, players=4)
