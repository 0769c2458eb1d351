"""Thousands of games, or of positions, in one compiled call."""

from ludo_env.arrays.states import States
from ludo_env.engine.playout import random_games
from ludo_env.envs.batch_env import BatchEnv
from ludo_env.step.runner import Step
from ludo_env.step.stepping import EVENT_KINDS

__all__ = ["EVENT_KINDS", "BatchEnv", "States", "Step", "random_games"]
