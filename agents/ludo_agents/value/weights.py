"""The file of a trained player: its network and its lapses."""

from dataclasses import asdict
from pathlib import Path

from ludo_agents.players.lapses import Lapses
from ludo_agents.storage import Format
from ludo_agents.value.network import Network
from ludo_env.errors import FileError, LudoError
from ludo_env.support.files import write_atomically
from ludo_env.support.jit import Array

FORMAT = Format("agent", 1)
FILE_NAME = "agent.safetensors"


def write_weights(path: Path, tensors: dict[str, Array], lapses: Lapses) -> None:
    write_atomically(path, FORMAT.pack(tensors, {"lapses": asdict(lapses)}))


def read_weights(path: Path) -> tuple[Network, Lapses]:
    """Read a weights file, or the one in a run's folder."""
    path = path / FILE_NAME if path.is_dir() else path
    tensors, details = FORMAT.read(path)
    try:
        return Network(tensors), Lapses(**details["lapses"])
    except LudoError as error:
        raise FileError(f"{path} is damaged: {error}") from None
    except (KeyError, TypeError):
        raise FileError(f"{path} is damaged: its lapses cannot be read") from None
