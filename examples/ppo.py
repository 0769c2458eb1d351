"""Masked PPO in plain PyTorch on the vector environment: a template to copy and change.

Its opponents begin at `skill:0`, and get stronger whenever it wins more than its share.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from gymnasium.vector import VectorEnv
from rating import leave_agent, parsed, parser_with_flags, rate
from torch import Tensor, nn

import ludo_env  # noqa: F401 - registers Ludo-v0

PLAYERS = 4
INPUTS = 85  # numbers in an observation
PAWNS = 4
SKILL_STEP = 5
GAMES_AT_A_SKILL = 1000  # before it may rise
REPORT_SECONDS = 5


def setting(default: Any, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass(frozen=True)
class Settings:
    """Each is a flag too."""

    device: str = setting("cpu", "where the network and the buffers are, such as cuda")
    seconds: float = setting(math.inf, "a limit beside --steps")
    parallel_games: int = setting(512, "games that are played at once")
    horizon: int = setting(32, "steps in each game between two updates")
    epochs: int = setting(2, "passes over each rollout")
    batch: int = setting(1024, "steps in a minibatch")
    learning_rate: float = setting(2e-3, "the first rate; it falls linearly to zero")
    gamma: float = setting(0.995, "the discount")
    gae_lambda: float = setting(0.9, "lambda of generalised advantage estimation")
    clip: float = setting(0.2, "how far a move's probability may change, as a share")
    entropy: float = setting(0.01, "the weight of the entropy bonus")
    max_grad_norm: float = setting(0.5, "longer gradients are scaled down")


class Player(nn.Module):
    batched = True  # the arena may hand `act` many observations at once

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(INPUTS, 128),
            nn.ReLU(),
            nn.Linear(128, 128),
            nn.ReLU(),
            nn.Linear(128, PAWNS + 1),
        )

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each pawn, (..., 4), and the value, (...)."""
        outputs = self.layers(observation)
        logits = outputs[..., :PAWNS].masked_fill(mask == 0, -1e9)
        return logits.log_softmax(dim=-1), outputs[..., PAWNS]

    @torch.no_grad()
    def act(self, observation: dict[str, Any]) -> Tensor:
        """The likeliest pawn. This method makes it an agent for the arena."""
        device = self.layers[0].weight.device
        numbers = torch.as_tensor(observation["observation"], device=device)
        mask = torch.as_tensor(observation["action_mask"], device=device)
        log_probs, _ = self(numbers, mask)
        return log_probs.argmax(dim=-1)


class Rollout:
    """The buffers of one round, on the device. The first two axes are the step and the game."""

    def __init__(self, settings: Settings) -> None:
        shape = settings.horizon, settings.parallel_games
        self.pawn = torch.zeros(shape, dtype=torch.int64, device=settings.device)
        self.log_prob = torch.zeros(shape, device=settings.device)
        self.value = torch.zeros(shape, device=settings.device)

        # All that the environment returns lies side by side, so that a step needs one copy.
        # Row 0 is where the games stood before the first step.
        shape = settings.horizon + 1, settings.parallel_games, INPUTS + PAWNS + 2
        self.received = torch.zeros(shape, device=settings.device)
        self.observation = self.received[:, :, :INPUTS]
        self.mask = self.received[:, :, INPUTS : INPUTS + PAWNS]
        self.reward = self.received[1:, :, -2]
        self.terminated = self.received[1:, :, -1]

    def receive(self, row: int, observation: Any, reward: Any, terminated: Any) -> None:
        columns = observation["observation"], observation["action_mask"]
        columns += reward[:, None], terminated[:, None]
        self.received[row] = torch.from_numpy(np.hstack(columns, dtype=np.float32))


class Round(NamedTuple):
    """What `train` reports after each update."""

    steps: int  # so far
    seconds: float  # so far
    wins: int  # of the games that ended in this round
    games: int

    def __str__(self) -> str:
        speed = f"{self.steps:,} steps, {self.steps / self.seconds:,.0f} a second"
        return f"{speed}: it won {self.wins:,} of the last {self.games:,} games"


def make_envs(settings: Settings, **options: Any) -> VectorEnv:
    # With same-step autoreset, every observation has a move and every step is a real one.
    return gymnasium.make_vec(
        "Ludo-v0",
        settings.parallel_games,
        rules="star",
        reward="shaped",
        skip_forced=True,
        autoreset_mode="same-step",
        **options,
    )


@torch.no_grad()
def collect(player: Player, envs: VectorEnv, rollout: Rollout) -> tuple[int, int]:
    """Fill the rollout. Returns how many games the player won, and how many ended."""
    wins = 0
    games = 0
    rollout.received[0] = rollout.received[-1]
    for step in range(len(rollout.pawn)):
        log_probs, value = player(rollout.observation[step], rollout.mask[step])
        pawn = log_probs.exp().multinomial(1)  # (games, 1)
        rollout.pawn[step] = pawn[:, 0]
        rollout.log_prob[step] = log_probs.gather(1, pawn)[:, 0]
        rollout.value[step] = value

        # The environment takes a tensor from any device. Without `max_steps`, it truncates no game.
        observation, reward, terminated, _, info = envs.step(rollout.pawn[step])
        rollout.receive(step + 1, observation, reward, terminated)
        if "final_info" in info:
            final = info["final_info"]
            places = final["ranking"][terminated, final["seat"][terminated]]
            wins += int((places == 1).sum())
            games += len(places)
    return wins, games


@torch.no_grad()
def advantages(player: Player, rollout: Rollout, settings: Settings) -> Tensor:
    """(steps, games), by generalised advantage estimation."""
    advantage = torch.empty_like(rollout.value)
    _, next_value = player(rollout.observation[-1], rollout.mask[-1])
    next_advantage = torch.zeros_like(next_value)
    for step in reversed(range(settings.horizon)):
        future = next_value + settings.gae_lambda * next_advantage
        discount = settings.gamma * (1 - rollout.terminated[step])
        advantage[step] = rollout.reward[step] + discount * future - rollout.value[step]
        next_value = rollout.value[step]
        next_advantage = advantage[step]
    return advantage


def update(
    player: Player, optimizer: torch.optim.Optimizer, rollout: Rollout, settings: Settings
) -> None:
    # From here on, steps and games share one axis.
    observation = rollout.observation[:-1].flatten(0, 1)
    mask = rollout.mask[:-1].flatten(0, 1)
    pawn = rollout.pawn.view(-1, 1)
    old_log_prob = rollout.log_prob.flatten()
    advantage = advantages(player, rollout, settings).flatten()
    target = rollout.value.flatten() + advantage
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)

    for _ in range(settings.epochs):
        for rows in torch.randperm(len(target), device=target.device).split(settings.batch):
            log_probs, value = player(observation[rows], mask[rows])
            ratio = (log_probs.gather(1, pawn[rows])[:, 0] - old_log_prob[rows]).exp()
            clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
            gain = torch.min(ratio * advantage[rows], clipped * advantage[rows])
            entropy = -(log_probs.exp() * log_probs).sum(dim=1)
            loss = (value - target[rows]).square() - gain - settings.entropy * entropy

            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(player.parameters(), settings.max_grad_norm)
            optimizer.step()


def train(
    player: Player, envs: VectorEnv, settings: Settings, steps: int, seed: int
) -> Iterator[Round]:
    """A generator: each turn of a loop over it collects one rollout and learns from it."""
    torch.set_flush_denormal(True)  # denormal floats slow a CPU severalfold
    player.to(settings.device)
    optimizer = torch.optim.Adam(player.parameters(), settings.learning_rate, fused=True)
    rollout = Rollout(settings)
    observation, _ = envs.reset(seed=seed)
    nothing = np.zeros(settings.parallel_games)
    # `collect` begins from the last row, where the round before has left off.
    rollout.receive(-1, observation, reward=nothing, terminated=nothing)

    start = time.perf_counter()
    steps_done = 0
    share_done = 0.0
    while share_done < 1:
        optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - share_done)
        wins, games = collect(player, envs, rollout)
        update(player, optimizer, rollout, settings)
        steps_done += settings.horizon * settings.parallel_games
        seconds = time.perf_counter() - start
        share_done = max(steps_done / steps, seconds / settings.seconds)
        yield Round(steps_done, seconds, wins, games)


class Curriculum:
    """From `skill:0`, it keeps the opponents just beyond the learner."""

    def __init__(self, envs: Any) -> None:
        self.envs = envs
        self.skill = 0
        self.wins = 0  # since the last look
        self.games = 0

    def add(self, latest: Round) -> None:
        self.wins += latest.wins
        self.games += latest.games
        if self.games < GAMES_AT_A_SKILL:
            return
        if self.wins / self.games > 1 / PLAYERS and self.skill < 100:
            self.skill += SKILL_STEP
            self.envs.unwrapped.set_pool([f"skill:{self.skill}"])
        self.wins = 0
        self.games = 0


def trained(out: Path) -> Player:
    """For the `agent.py` that `leave_agent` writes. It plays on the CPU, wherever it trained."""
    player = Player()
    player.load_state_dict(torch.load(out / "player.pt", map_location="cpu", weights_only=True))
    return player


def main() -> None:
    parser = parser_with_flags(__doc__, steps=3_000_000)
    parser.add_argument("--opponents", help="a fixed agent, in place of the rising skill")
    for item in fields(Settings):
        flag = "--" + item.name.replace("_", "-")
        text = f"{item.metadata['help']} (default: {item.default})"
        parser.add_argument(flag, type=type(item.default), default=item.default, help=text)
    arguments = parsed(parser)
    settings = Settings(**{item.name: getattr(arguments, item.name) for item in fields(Settings)})
    try:
        torch.zeros(1, device=settings.device)
    except (AssertionError, RuntimeError) as error:  # a build without CUDA raises the first
        parser.error(f"PyTorch cannot use the device {settings.device}: {error}")

    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    player = Player()
    envs = make_envs(settings, players=PLAYERS, opponents=arguments.opponents or "skill:0")
    curriculum = Curriculum(envs)
    next_report = REPORT_SECONDS
    for latest in train(player, envs, settings, arguments.steps, arguments.seed):
        if not arguments.opponents:
            curriculum.add(latest)
        if latest.seconds >= next_report:
            next_report += REPORT_SECONDS
            print(latest, "against", arguments.opponents or f"skill:{curriculum.skill}")
    print(latest, "at the end")
    torch.save(player.state_dict(), arguments.out / "player.pt")
    rate(leave_agent(arguments.out), arguments.games, PLAYERS)


if __name__ == "__main__":
    main()
