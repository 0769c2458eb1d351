"""The other agents of a run: its opponents and its teacher."""

from ludo_agents import Agent
from ludo_agents.catalog import as_bot, as_judge
from ludo_agents.players.judge import Judge
from ludo_agents.players.spec import Spec
from ludo_env.engine.dice import seed_key
from ludo_env.errors import FileError
from ludo_train.runs.checkpoint import Checkpoint


def _spec(checkpoint: Checkpoint, name: str) -> Spec:
    """Of the generation that the run began with."""
    players = checkpoint.counters.players
    spec = Spec.parse(str(players.get(name, name)), stored=True)
    if name in players and not spec.level:
        raise FileError(f"the run is damaged: its agent {name} is no level")
    return spec


def load_opponents(checkpoint: Checkpoint, seed: int) -> list[Agent]:
    opponents = []
    for index, name in enumerate(checkpoint.settings.opponents):
        opponent = as_bot(_spec(checkpoint, name), seed_key(seed, f"opponent {index}"))
        opponent.name = name
        opponents.append(opponent)
    return opponents


def load_teacher(checkpoint: Checkpoint, seed: int) -> Judge | None:
    name = checkpoint.settings.teacher
    if not name:
        return None
    return as_judge(_spec(checkpoint, name), seed_key(seed, "teacher"), "teacher")
