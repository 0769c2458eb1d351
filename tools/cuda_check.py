"""Prove that training works on this machine's graphics card, and show what the card gains.

It trains each kind of network and the PPO example, on the card and on the CPU. It resumes a run
across the two, and lets all that the card trained play where there is no card. It takes a few
minutes, and needs no network.
"""

import argparse
import functools
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ludo_train
from ludo_env import LudoError
from ludo_train.launch import require_pytorch

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
OWN_MODEL = EXAMPLES / "attention_model.py"
COMMON_SETTINGS = {"rules": ["star"], "players": [2], "eval_games": 0, "workers": 1}
NETWORKS: dict[str, dict[str, Any]] = {
    "our network": {"games": 10_000},
    "Hard, fine-tuned": {"games": 300, "init": "hard", "opponents": ["heuristic"]},
    "a network of pairs": {"games": 500, "encoder": "pairs", "teacher": "swift"},
}
OWN_MODELS_SETTINGS = {"games": 4000, "sample": 0.25}
PPO_STEPS = 500_000
ARENA_GAMES = 600


class CheckError(Exception):
    """A step ran, and its result is wrong."""


def python(*arguments: object, hide_card: bool = False) -> str:
    """Run Python in a process of its own, and return what it printed."""
    variables = os.environ | ({"CUDA_VISIBLE_DEVICES": "-1"} if hide_card else {})
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, env=variables, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise CheckError(done.stderr)
    return done.stdout


def plays_without_a_card(agent: object) -> str:
    """A player that has learned anything beats `random`."""
    flags = "--rules", "star", "--games", ARENA_GAMES, "--json"
    printed = python("-m", "ludo_cli", "arena", agent, "random", *flags, hide_card=True)
    entry = json.loads(printed)["agents"][0]
    wins = f"wins {entry['win_rate']:.0%} of {ARENA_GAMES} games against random"
    if entry["interval"][0] <= 0.5:
        raise CheckError(f"it has learned nothing: it {wins}")
    return f"on the CPU it {wins}"


def speeds(on_device: float, on_cpu: float, unit: str) -> str:
    return f"{on_device:,.0f} {unit} a second, and {on_cpu:,.0f} with the CPU alone"


def rolls_a_second(run: Path, device: str, settings: dict[str, Any], model: Any = None) -> float:
    counters = ludo_train.train(run, COMMON_SETTINGS | settings | {"device": device}, model=model)
    return counters["rolls"] / counters["seconds"]


def check_network(settings: dict[str, Any], device: str, folder: Path) -> str:
    on_device = rolls_a_second(folder / "device", device, settings)
    on_cpu = rolls_a_second(folder / "cpu", "cpu", settings)
    return f"{speeds(on_device, on_cpu, 'rolls')}; {plays_without_a_card(folder / 'device')}"


def check_own_model(device: str, folder: Path) -> str:
    sys.path.append(str(EXAMPLES))  # for what the example imports
    model = runpy.run_path(str(OWN_MODEL))["SeatAttention"]
    on_device = rolls_a_second(folder / "device", device, OWN_MODELS_SETTINGS, model)
    on_cpu = rolls_a_second(folder / "cpu", "cpu", OWN_MODELS_SETTINGS, model)
    agent = f"{folder / 'device'}@model={OWN_MODEL}:SeatAttention"
    return f"{speeds(on_device, on_cpu, 'rolls')}; {plays_without_a_card(agent)}"


def check_resuming(device: str, folder: Path) -> str:
    """Each leg raises the number of games, and so goes on from the one before."""
    legs = [device, "cpu", device]
    updates = 0
    for number, leg in enumerate(legs, start=1):
        settings = COMMON_SETTINGS | {"device": leg, "games": 4000 * number}
        counters = ludo_train.train(folder / "run", settings, resume=number > 1)
        if counters["updates"] <= updates:
            raise CheckError(f"leg {number}, on {leg}, made no update")
        updates = counters["updates"]
    return f"{', then '.join(legs)}; {plays_without_a_card(folder / 'run')}"


def check_ppo(device: str, folder: Path) -> str:
    def steps_a_second(out: Path, where: str) -> float:
        flags = "--device", where, "--steps", PPO_STEPS, "--games", 4, "--out", out
        printed = python(EXAMPLES / "ppo.py", *flags)
        return float(re.findall(r"([\d,]+) a second", printed)[-1].replace(",", ""))

    on_device = steps_a_second(folder / "device", device)
    on_cpu = steps_a_second(folder / "cpu", "cpu")
    agent = f"{folder / 'device' / 'agent.py'}:agent"
    return f"{speeds(on_device, on_cpu, 'steps')}; {plays_without_a_card(agent)}"


# Each takes the device and an empty folder, and returns a line about what it found.
CHECKS: dict[str, Callable[[str, Path], str]] = {
    **{name: functools.partial(check_network, settings) for name, settings in NETWORKS.items()},
    "a model of one's own": check_own_model,
    "a resumed run": check_resuming,
    "the PPO example": check_ppo,
}


def described(device: str) -> str:
    """PyTorch's version and the card's name. Without either, a `LudoError` says so."""
    require_pytorch()
    import torch

    if device == "cpu":
        return f"PyTorch {torch.__version__}, with the CPU in place of a card"
    if torch.cuda.is_available():
        return f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}"
    if torch.version.cuda is None:
        raise LudoError(f"no card can be used: PyTorch {torch.__version__} was built without CUDA")
    raise LudoError("there is no card: PyTorch finds no CUDA GPU, or no driver for one")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--device", choices=["cuda", "cpu"], default="cuda", help="cpu tries the steps themselves"
    )
    device = parser.parse_args().device
    try:
        print(described(device), flush=True)
    except LudoError as error:
        print(f"Nothing was checked, since {error}", file=sys.stderr)
        return 2

    failures = 0
    for name, check in CHECKS.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(f"ok      {name}: {check(device, Path(folder))}", flush=True)
            except Exception:  # the other checks may still say something
                print(f"FAILED  {name}:\n{traceback.format_exc()}", flush=True)
                failures += 1
    print(f"{failures} of {len(CHECKS)} checks failed." if failures else "All checks passed.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
