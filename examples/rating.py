"""What the examples share: their flags, and the agent and the arena at their end."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ludo_agents

# `ludo arena` takes `file.py:name`. This file, left beside the weights, is that file.
LOADER = """import sys
from pathlib import Path

sys.path.insert(0, {folder!r})
from {module} import trained

agent = trained(Path(__file__).parent)
"""


class Batched:
    """An agent made of a function from a batch of observations to a pawn for each."""

    batched = True

    def __init__(self, act: Callable[[dict[str, Any]], Any]) -> None:
        self.act = act


def greedy(network: Any, weights: Path) -> Batched:
    """The agent that plays the legal pawn to which a PyTorch network gives the highest score."""
    import torch

    network.load_state_dict(torch.load(weights, weights_only=True))

    def act(seen: dict[str, Any]) -> Any:
        scores = network(torch.as_tensor(seen["observation"]))
        return scores.masked_fill(torch.as_tensor(seen["action_mask"]) == 0, -torch.inf).argmax(1)

    return Batched(act)


def parser_with_flags(description: str | None, steps: int, games: int = 4000) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--games", type=int, default=games, help="in the arena, at the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs", Path(sys.argv[0]).stem))
    return parser


def parsed(parser: ArgumentParser) -> Namespace:
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    return arguments


def flags(description: str | None, steps: int, games: int = 4000) -> Namespace:
    return parsed(parser_with_flags(description, steps, games))


def leave_agent(out: Path) -> str:
    """The name of the agent that the running example's `trained(out)` makes."""
    script = Path(sys.argv[0]).resolve()
    text = LOADER.format(folder=str(script.parent), module=script.stem)
    (out / "agent.py").write_text(text, encoding="utf-8")
    return f"{out / 'agent.py'}:agent"


def rate(agent: str, games: int, players: int, against: str = "random") -> None:
    table = [agent] + [against] * (players - 1)
    print(f'Rate it again: ludo arena "{agent}"', *table[1:], "--rules star")
    entry = ludo_agents.arena(table, "star", games)["agents"][0]
    (low, high) = entry["interval"]
    rate = entry["win_rate"]
    print(f"Win rate against {players - 1} {against}: {rate:.1%} ({low:.1%} to {high:.1%})")
