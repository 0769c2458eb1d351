"""What a model reads: our features, an observation, or a user's function of `States`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ludo_agents.value.features import features
from ludo_agents.value.layout import WIDTHS
from ludo_env.envs.states import States

OWN = "own"
# An observation's numbers, by the encoder's name. "features" alone means the networks'.
OBSERVATIONS = {"observation": "features", "raw": "raw", "planes": "planes"}


@dataclass(frozen=True)
class Encoder:
    name: str
    version: int = 1  # above 1, a user's own follows that version of our features

    @property
    def exists(self) -> bool:
        """Whether this release knows it."""
        versions = dict.fromkeys(OBSERVATIONS, (1,)) | dict.fromkeys(
            ("features", OWN), tuple(WIDTHS)
        )
        return self.version in versions.get(str(self.name), ())

    def function(self) -> Callable[[States], Any]:
        """For any but a user's own."""
        return self._encode

    def _encode(self, states: States) -> Any:
        if self.name == "features":
            return features(states, version=self.version)
        return states.observe(OBSERVATIONS[self.name])["observation"]
