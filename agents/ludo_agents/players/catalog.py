"""From a name, a path or an object to an agent."""

import os
import re
from contextlib import AbstractContextManager
from importlib import resources
from pathlib import Path
from typing import Any

from ludo_agents.players.agent import Agent
from ludo_agents.players.expert import Expert
from ludo_agents.players.importing import Imported, names_code
from ludo_agents.players.own import hosted
from ludo_agents.players.scripted import ScriptedAgent
from ludo_agents.players.trained import trained
from ludo_agents.players.valued import ValueAgent
from ludo_agents.solver.solutions import Exact
from ludo_agents.value.evaluator import Evaluator
from ludo_agents.value.search import Moves
from ludo_env.engine.rules import Rules, switch_bits
from ludo_env.engine.switches import FIRST_HOUSE_BIT
from ludo_env.envs.opponents import Guest
from ludo_env.envs.states import States
from ludo_env.errors import AgentError, FileError
from ludo_env.support import jit
from ludo_env.support.checks import integer, unknown
from ludo_env.support.jit import Array

LEVELS = ("easy", "normal", "hard")
NAMES = (*LEVELS, "expert", "perfect", "random", "heuristic")
GENERATIONS = {"easy": 1, "normal": 2, "hard": 2, "expert": 2}  # the newest of each
# A name with a number never changes its player. One without means the newest.
_PLAYERS = (
    {name: name for name in NAMES}
    | {name: f"{name}-{newest}" for name, newest in GENERATIONS.items()}
    | {f"{n}-{age}": f"{n}-{age}" for n, last in GENERATIONS.items() for age in range(1, last + 1)}
)
MAX_LOOKAHEAD = 99


class Perfect(ValueAgent):
    def pick(self, states: States, dice: Array, noise: Array) -> Array:
        moves = Moves(self.values, states)  # forced ones too: it refuses a game at its first move
        pawns: Array = moves.pawns[moves.best()]
        return pawns


def shipped_name(text: str) -> str | None:
    """Which of our players a text means, with any generation."""
    return _PLAYERS.get(text.strip().lower())


def level_of(name: str) -> str:
    """The item of `NAMES` for a `shipped_name`."""
    return name.partition("-")[0]


def newest(text: str) -> str:
    """A text for an agent, with the number that a bare level has today."""
    source, depth = split_lookahead(text)
    name = shipped_name(source)
    return text if not name else name if depth is None else f"{name}+{depth}"


def weights_file(level: str) -> AbstractContextManager[Path]:
    stem = _PLAYERS[level].removesuffix("-1")
    return resources.as_file(resources.files("ludo_checkpoints") / f"{stem}.safetensors")


def shipped(level: str, seed: int | None = None) -> ValueAgent:
    with weights_file(level) as path:
        agent = trained(level, path, seed)
    agent._shipped_as = _PLAYERS[level]
    return agent


def expert(name: str, seed: int | None = None, tables: bool = True) -> Expert:
    """Hard of its generation with lookahead; with `tables`, exact where a solved one is cached."""
    glance = shipped(name.replace("expert", "hard")).evaluator
    agent = Expert(Exact(glance) if tables else glance, seed)
    agent._shipped_as = _PLAYERS[name]
    if jit.compiles(jit.LARGE_BATCH):  # wait for the compiler now, not at some move of a game
        agent.win_chances(Rules(), [Rules().start()])
        agent.choose(Rules(), [Rules().start()], [6])
    return agent


def luck_judge(rules: Rules) -> Evaluator:
    """Whose values take the luck out. Any is fair; hard-1 is quickest, if it knows the rules."""
    return shipped("hard" if switch_bits(rules) >> FIRST_HOUSE_BIT else "hard-1").values


def _named(name: str, seed: int | None) -> Agent:
    if level_of(name) in LEVELS:
        return shipped(name, seed)
    if level_of(name) == "expert":
        return expert(name, seed)
    return Perfect(name, Exact(), seed=seed) if name == "perfect" else ScriptedAgent(name, seed)


def split_code(text: str) -> tuple[str, dict[str, str]]:
    """`runs/mine@model=mine.py:Net` is a file, and the code that it needs."""
    source, *parts = re.split(r"@(model|encoder)=", text)
    return source, dict(zip(parts[::2], parts[1::2], strict=True))


def runs_code(text: str) -> bool:
    """Whether loading this text would import somebody's code."""
    source, own = split_code(split_lookahead(text)[0])
    return bool(own) or names_code(source)


def split_lookahead(text: str) -> tuple[str, int | None]:
    """`runs/first+2` is an agent and a depth, unless a file has that very name."""
    found = re.fullmatch(r"(.*\S)\s*\+\s*([0-9]{1,9})\s*", text)
    if not found or os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111 - never raise
        return text, None
    return found[1], int(found[2])


def _plain(agent: Any, seed: int | None, prefer_values: bool, own: dict[str, Any]) -> Agent:
    text = str(os.fspath(agent)) if isinstance(agent, str | os.PathLike) else ""
    source, named = split_code(text) if isinstance(agent, str) else (text, {})
    path = os.path.expanduser(source)  # noqa: PTH111 - pathlib raises for an unknown user
    name = shipped_name(source) if isinstance(agent, str) else None
    if not name and os.path.exists(path):  # noqa: PTH110 - and for a name that is too long
        if path.endswith(".py"):
            raise AgentError(f"say which function or object is the agent, as in {text}:act")
        return trained(text, Path(path), seed, **named | own)
    if (own or named) and (name or not text):
        raise AgentError("a model or an encoder goes with a run's folder or a weights file")
    if name:
        loaded = _named(name, seed)
        loaded.name, loaded._shipped_as = text.strip().lower(), name
        return loaded
    if not isinstance(agent, str | os.PathLike):
        return agent if isinstance(agent, Agent) else hosted(Guest(agent), seed, prefer_values)
    if names_code(text) and not named:
        return hosted(Imported(text), seed, prefer_values)
    if not isinstance(agent, str) or re.search(r"[/\\.]", text):
        raise FileError(f"there is no file or folder {source}")
    raise AgentError(unknown("agent", text, _PLAYERS if level_of(text) in NAMES else NAMES))


def load(
    agent: Any,
    seed: int | None = None,
    *,
    lookahead: int | None = None,
    model: Any = None,
    encoder: Any = None,
) -> Agent:
    """An agent for one of `NAMES`, a run's folder, a weights file, `module:name`, `file.py:name`,
    a function from an observation to a pawn, or an object with `act`, `moves` or `values`.

    `seed` fixes its random choices. `lookahead`, or `+2` after a text, makes an agent with values
    search so many rolls deep. Names, folders and weights files run no code: a run of one's own
    `model` or `encoder` needs that named again.
    """
    source, depth = split_lookahead(agent) if isinstance(agent, str) else (agent, None)
    if lookahead is not None and depth not in (None, lookahead):
        raise AgentError(f"{agent!r} has a lookahead already, and it is not {lookahead}")
    depth = depth if lookahead is None else lookahead
    if depth is not None:
        depth = integer(depth, "lookahead", 0, MAX_LOOKAHEAD)
    own = {
        key: value
        for key, value in {"model": model, "encoder": encoder}.items()
        if value is not None
    }
    loaded = _plain(source, seed, bool(depth), own)
    if isinstance(loaded, ValueAgent) and depth is not None:
        name, exact = split_lookahead(loaded.name)[0], loaded._shipped_as
        loaded = loaded._looking_ahead(depth)
        loaded.name = f"{name}+{depth}"
        loaded._shipped_as = exact and f"{split_lookahead(exact)[0]}+{depth}"
    elif depth:
        raise AgentError(f"agent {loaded.name!r} has no `values`, so it cannot look ahead")
    if seed is not None and (isinstance(agent, Agent) or depth is not None):
        loaded.seed(seed)
    return loaded


def with_values(agent: Any, role: str) -> ValueAgent:
    """An agent that must be able to judge positions."""
    loaded = load(agent)
    if not isinstance(loaded, ValueAgent):
        raise AgentError(f"the {role} must have `values`, as hard does; {loaded.name!r} has none")
    return loaded
