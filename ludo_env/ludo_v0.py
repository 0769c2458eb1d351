"""The PettingZoo environment. `docs/environments.md` is its specification."""

from ludo_env.envs.aec import LudoEnv

__all__ = ["env", "raw_env"]

# The environment makes its own checks, so it needs none of PettingZoo's wrappers, which are slow.
env = raw_env = LudoEnv
