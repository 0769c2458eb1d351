"""Ludo: the rules, a game with seeded dice, and environments for machine learning."""

import gymnasium as _gymnasium
import pettingzoo as _pettingzoo

from ludo_env import ludo_v0
from ludo_env.drawing import render as _render
from ludo_env.drawing.description import describe, describe_rules
from ludo_env.drawing.reading import read_move
from ludo_env.engine import easel as _easel
from ludo_env.engine.board import COLORS
from ludo_env.engine.game import Event, Game
from ludo_env.engine.position import Position
from ludo_env.engine.record import Record
from ludo_env.engine.rules import Rules
from ludo_env.errors import AgentError, FileError, IllegalMoveError, LudoError, PositionError

__all__ = [
    "COLORS",
    "AgentError",
    "Event",
    "FileError",
    "Game",
    "IllegalMoveError",
    "LudoError",
    "Position",
    "PositionError",
    "Record",
    "Rules",
    "describe",
    "describe_rules",
    "ludo_v0",
    "read_move",
]

_easel.png = _render.png
_easel.gif = _render.gif

_gymnasium.register(
    "Ludo-v0",
    entry_point="ludo_env.envs.gym_env:LudoGymEnv",
    vector_entry_point="ludo_env.envs.gym_vector:LudoVectorEnv",
)
_gymnasium.register("LudoText-v0", entry_point="ludo_env.envs.text_env:LudoTextEnv")
if hasattr(_pettingzoo, "register"):  # older releases have no registry
    _pettingzoo.register("aec", "ludo-v0", "ludo_env.ludo_v0:env")
