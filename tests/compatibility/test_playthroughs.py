"""Recorded games pin each environment version. If this fails, the change needs a new version."""

import json
import zlib
from pathlib import Path

import gymnasium
import pytest

from ludo_env import ludo_v0


def line(position, die, observation, rewards):
    checksum = zlib.crc32(observation["observation"].astype("<f4").tobytes())
    mask = "".join(map(str, observation["action_mask"]))
    return f"{position} die={die} mask={mask} crc={checksum:08x} {[round(r, 9) for r in rewards]}"


def choice(observation, step):
    legal = observation["action_mask"].nonzero()[0]
    return legal[step % len(legal)]


def pettingzoo_game():
    env = ludo_v0.env("star", 3, reward="shaped")
    env.reset(seed=1)
    for step, _ in enumerate(env.agent_iter()):
        seen, reward, terminated, _, _ = env.last()
        yield line(env.position, env.die, seen, [reward])
        env.step(None if terminated else choice(seen, step))


def gymnasium_game():
    env = gymnasium.make("Ludo-v0", opponents="heuristic").unwrapped
    seen, terminated, step = env.reset(seed=1)[0], False, 0
    while not terminated:
        seen, reward, terminated, _, _ = env.step(choice(seen, step := step + 1))
        yield line(env.position, env.die, seen, [reward])


@pytest.mark.parametrize(
    ("name", "game"), [("ludo_v0", pettingzoo_game), ("Ludo-v0", gymnasium_game)]
)
def test_the_recorded_playthrough(name, game):
    assert (
        list(game())
        == json.loads(Path(__file__).with_name("playthroughs.json").read_text(encoding="utf-8"))[
            name
        ]
    )
