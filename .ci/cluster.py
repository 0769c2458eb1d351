"""Training on two hosts that fail: network namespaces, each with its own folder. It needs root."""

import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

HOSTS = [f"ludo-{os.getpid()}-{rank}" for rank in range(2)]
RECIPE = """
games = 1500
seat_layers = [16]
table_layers = [16]
parallel_games = 128
eval_games = 8
[stage.first]
[stage.second]
games = 600
"""
SLOW_SCRIPT = """
import os, time
from ludo_train import train

def slow(now):
    time.sleep(50 * (now.done == 1))

settings = {"games": 50, "parallel_games": 64, "eval_games": 0}
assert train("one", settings, callback=slow)["finished"]
time.sleep(50 * (os.environ["RANK"] == "0"))
assert train("two", settings)["finished"]
"""
ports = itertools.count(29500)


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


def check(what: str, holds: object) -> None:
    print(f"{what}: {'yes' if holds else 'NO'}", flush=True)
    if not holds:
        sys.exit("\n".join(map(output, range(2))))


def output(rank: int) -> str:
    return Path(f"{rank}.log").read_text(encoding="utf-8")


@contextmanager
def job(command: str, restarts: int = 0, interface: str = "eth0") -> Iterator[list[psutil.Popen]]:
    """`torchrun` on both hosts. `interface` is the second one's."""
    launch = (
        f"--nnodes 2 --max-restarts {restarts} --master-addr 10.9.0.1 --master-port {next(ports)}"
    )
    nodes = []
    try:
        for rank, host in enumerate(HOSTS):
            words = f"ip netns exec {host} torchrun {launch} --node-rank {rank} {command}".split()
            env = os.environ | {"GLOO_SOCKET_IFNAME": interface if rank else "eth0"}
            with Path(f"{rank}.log").open("wb") as log:
                nodes.append(psutil.Popen(words, cwd=str(rank), env=env, stdout=log, stderr=log))
        yield nodes
    finally:
        for node in nodes:
            with suppress(psutil.NoSuchProcess):
                for process in [*node.children(recursive=True), node]:
                    process.kill()


def training(out: str) -> str:
    return f"-m ludo_cli train --config ../recipe.toml --out {out} --resume-or-start"


def succeeds(nodes: list[psutil.Popen]) -> bool:
    return [node.wait(600) for node in nodes] == [0, 0]


def player(out: str) -> bytes:
    return Path("0", out, "agent.safetensors").read_bytes()


def wait_until_under_way(out: str) -> None:
    record = Path("0", out, "first/record.json")
    deadline = time.monotonic() + 300
    while not (record.exists() and json.loads(record.read_bytes())["games"]):
        if time.monotonic() > deadline:
            check("The run begins", False)
        time.sleep(0.05)


def says(rank: int, pattern: str, seconds: float = 60) -> bool:
    start = time.monotonic()
    while not (found := re.search(f"ludo: .*{pattern}.*", output(rank))):
        if time.monotonic() > start + seconds:
            return False
        time.sleep(0.1)
    print(f"  host {rank}, after {time.monotonic() - start:.0f} s: {found[0]}")
    return True


def scenarios() -> None:
    with job(training("whole")) as nodes:
        check("Two stages train in one job", succeeds(nodes))
    check("Only the leader writes", not any(Path("1").iterdir()))

    with job(training("killed"), restarts=3) as nodes:
        wait_until_under_way("killed")
        nodes[1].children()[0].kill()
        check("A killed worker is reported", says(0, "a worker died"))
        check("torchrun restarts the job", succeeds(nodes))
    check("It ends with the same player", player("killed") == player("whole"))

    with job(training("cut")):
        wait_until_under_way("cut")
        ip(f"-n {HOSTS[1]} link set eth0 down")
        deadline = time.monotonic() + 60
        told = [says(rank, "cannot be reached", deadline - time.monotonic()) for rank in range(2)]
        check("Both hosts report a cut link within a minute", all(told))
    ip(f"-n {HOSTS[1]} link set eth0 up")
    with job(training("cut")) as nodes:
        check("The same command goes on", succeeds(nodes))
    check("It ends with the same player", player("cut") == player("whole"))

    with job(training("wrong"), interface="eth7"):
        told = [says(rank, "GLOO_SOCKET_IFNAME is eth7") for rank in (1, 0)]
        check("Both hosts name a wrong interface", all(told))
    with job(training("whole") + " --seed 1"):
        check("The second host hears of a refusal", says(1, "worker 0 stopped: .* seed = 0"))
    with job("../slow.py") as nodes:
        check("A slow callback, and a pause between two runs, end nothing", succeeds(nodes))


if __name__ == "__main__":
    Path("recipe.toml").write_text(RECIPE, encoding="utf-8")
    Path("slow.py").write_text(SLOW_SCRIPT, encoding="utf-8")
    try:
        for host in HOSTS:
            ip(f"netns add {host}")
        ip(f"link add eth0 netns {HOSTS[0]} type veth peer name eth0 netns {HOSTS[1]}")
        for rank, host in enumerate(HOSTS):
            Path(str(rank)).mkdir()
            ip(f"-n {host} address add 10.9.0.{rank + 1}/24 dev eth0")
            ip(f"-n {host} link set eth0 up")
            ip(f"-n {host} link set lo up")
        scenarios()
    finally:
        for host in HOSTS:
            ip(f"netns delete {host}")
