"""The file of a trained player: its tensors, what they are for, and its lapses."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

from ludo_agents.storage import TensorFormat, shipped_file
from ludo_agents.value.encoders import PAIRS, Encoder
from ludo_agents.value.network import Network
from ludo_agents.value.pairs.network import PairNetwork
from ludo_agents.value.parts import Condition, router
from ludo_env.errors import FileError, LudoError
from ludo_env.support.checks import brief
from ludo_env.support.formats import Fields
from ludo_env.support.jit import Array

# A shipped player leaves out the parts that an earlier one has, which keeps the package small.
# By the number of such a part: the shipped file that holds it, and its number there.
Shared: TypeAlias = dict[str, tuple[str, str]]


@dataclass(frozen=True)
class Design:
    """How tensors become chances to win. Runs store it too."""

    encoder: Encoder
    model: str | None = None  # the name of a user's own, which is only ever shown; None for ours
    best_response: bool = False  # trained against fixed opponents: see `write_chances`
    parts: tuple[Condition, ...] = ()  # see `parts`; only our network has them

    @property
    def is_ours(self) -> bool:
        """Whether it needs no code of a user's."""
        return self.model is None and self.encoder.name in ("features", PAIRS)

    def network(self, tensors: dict[str, Array], encode: Any = None) -> Network | PairNetwork:
        """For a design without a user's model. `encode` is the encoder, where that is theirs."""
        if self.encoder.name == PAIRS:
            return PairNetwork(tensors, self.best_response, self.parts)
        return Network(tensors, self.encoder.version, self.best_response, self.parts, encode)

    @classmethod
    def of(cls, details: Fields, source: object) -> "Design":
        try:
            encoder = Encoder(**details["encoder"])
            parts = tuple(details["parts"])
            design = cls(encoder, details["model"], details["best_response"], parts)
            router(parts)  # it checks them
        except (KeyError, TypeError):
            raise FileError(f"{source} is damaged: it does not describe its network") from None
        except LudoError as error:
            raise FileError(f"{source} is damaged or from a newer release: {error}") from None
        if not design.encoder.exists or type(design.best_response) is not bool:
            raise FileError(f"{source} is damaged or from a newer release: {brief(design, 120)}")
        return design


def _add_design(details: Fields) -> Fields:
    """Version 1 of weights and of runs had only one design."""
    return details | asdict(Design(Encoder("features", 1)))


def _add_parts(details: Fields) -> Fields:
    return details | {"parts": []}


def _add_shared(details: Fields) -> Fields:
    return details | {"shared": {}}


MIGRATIONS = (_add_design, _add_parts)  # of weights and of runs
FORMAT = TensorFormat("agent", (*MIGRATIONS, _add_shared))
FILE_NAME = "agent.safetensors"


def pack_weights(
    tensors: dict[str, Array], design: Design, lapses: Fields, shared: Shared | None = None
) -> bytes:
    return FORMAT.pack(tensors, asdict(design) | {"lapses": lapses, "shared": shared or {}})


def _shared_tensors(shared: Shared) -> dict[str, Array]:
    """The tensors of shipped parts, renamed to the numbers that the parts have here."""
    stored: dict[str, dict[str, Array]] = {}  # by file
    tensors = {}
    for number, (file, number_there) in shared.items():
        if file not in stored:
            with shipped_file(Path(file).name) as path:
                stored[file] = FORMAT.read(path)[0]
        for name, tensor in stored[file].items():
            part, _, layer = name.partition(".")
            if part == number_there:
                tensors[f"{number}.{layer}"] = tensor
    return tensors


def read_weights(path: Path) -> tuple[dict[str, Array], Design, object]:
    """The tensors, design and lapses in a weights file, or in the one in a run's folder."""
    path = path / FILE_NAME if path.is_dir() else path
    tensors, details = FORMAT.read(path)
    try:
        tensors |= _shared_tensors(details["shared"])
    except (AttributeError, KeyError, TypeError, ValueError, FileError):
        raise FileError(f"{path} is damaged or from a newer release: its shared parts") from None
    return tensors, Design.of(details, path), details.get("lapses")
