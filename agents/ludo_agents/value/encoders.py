"""What a model reads: our features, pairs of pawns, an observation, or a user's function."""

from dataclasses import dataclass
from typing import Any

from ludo_agents.value.features.layout import WIDTHS
from ludo_agents.value.features.seats import features
from ludo_agents.value.pairs.layout import rows_to_add
from ludo_env.arrays.states import States

OWN = "own"  # stands for any function of a user's
PAIRS = "pairs"
# The kind of observation that an encoder reads, by its name. The kind "features" is the encoder
# "observation", since the encoder "features" is the inputs of our networks.
OBSERVATIONS = {"observation": "features", "raw": "raw", "planes": "planes"}


@dataclass(frozen=True)
class Encoder:
    name: str
    version: int = 1  # above 1, a user's own follows that version of our features

    @property
    def exists(self) -> bool:
        """Whether this release knows it."""
        if self.name in ("features", OWN):
            return self.version in list(WIDTHS)  # a damaged file's may not be hashable
        return self.version == 1 and self.name in [PAIRS, *OBSERVATIONS]

    def __call__(self, states: States) -> Any:
        """For any but a user's own."""
        if self.name == "features":
            return features(states, version=self.version)
        if self.name == PAIRS:
            return rows_to_add(states)
        return states.observe(OBSERVATIONS[self.name])["observation"]
