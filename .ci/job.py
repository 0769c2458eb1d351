"""The main job, as a user of the installed package does it: play, step, train and rate.

Run it in an empty folder. Its arguments go to `ludo train`.
"""

import json
import subprocess
import sys

import gymnasium

from ludo_env import ludo_v0
from ludo_env.batch import BatchEnv


def ludo(*arguments: str, typed: str = "") -> str:
    command = [sys.executable, "-m", "ludo_cli", *arguments]
    return subprocess.check_output(command, input=typed, encoding="utf-8", errors="replace")


def check(claim: str, holds: object) -> None:
    print(f"{claim}: {'yes' if holds else 'NO'}", flush=True)
    if not holds:
        sys.exit(1)


def play(opponent: str) -> None:
    told = ludo("play", "--players", "2", "--level", opponent, "--seed", "1", typed="1\n" * 500)
    check(f"A game against {opponent} ends", "wins!" in told)


def step() -> None:
    env = ludo_v0.env("star")
    winners = 0
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen, reward, over, *_ = env.last()
        winners += reward == 1
        env.step(None if over else seen["action_mask"].argmax())
    check("A PettingZoo game has one winner", winners == 1)

    batch = BatchEnv(256, seed=0)
    vector = gymnasium.make_vec("Ludo-v0", 256, opponents="normal")
    result = batch.reset()
    seen = vector.reset(seed=0)[0]
    ended = [0, 0]
    for _ in range(500):
        result = batch.step(result.action_mask.argmax(axis=1))
        seen, _, terminated, *_ = vector.step(seen["action_mask"].argmax(axis=1))
        ended = [ended[0] + result.terminated.sum(), ended[1] + terminated.sum()]
    check(f"BatchEnv and make_vec end games ({ended[0]} and {ended[1]})", min(ended) > 100)


def train_and_rate() -> None:
    print(ludo("train", "--out", "runs/first", "--games", "4000", "--sample", "0.3", *sys.argv[1:]))
    result = ludo("arena", "runs/first", "random", "--rules", "star", "--games", "1000", "--json")
    rate = json.loads(result)["agents"][0]["win_rate"]
    check(f"The trained player beats random ({rate:.1%})", rate > 0.75)


if __name__ == "__main__":
    play("hard")
    step()
    train_and_rate()
    play("runs/first")
