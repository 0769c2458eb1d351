"""Ludo players, the arena that rates them, and the solver that grades them."""

from ludo_agents.agent import Agent
from ludo_agents.catalog import NAMES, load
from ludo_agents.grading import grade
from ludo_agents.solutions import solve
from ludo_agents.solver import Solution
from ludo_agents.tournament import arena
from ludo_agents.valued import ValueAgent

__all__ = ["NAMES", "Agent", "Solution", "ValueAgent", "arena", "grade", "load", "solve"]
