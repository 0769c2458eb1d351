"""Ludo players, the arena that rates them, and the solver that grades them."""

from ludo_agents.catalog import load
from ludo_agents.exporting.file import export
from ludo_agents.measures.arena import arena
from ludo_agents.measures.comparison import compare
from ludo_agents.measures.datasets import dataset
from ludo_agents.measures.grading import grade
from ludo_agents.measures.rollouts import rollout
from ludo_agents.players.agent import Agent
from ludo_agents.players.spec import NAMES
from ludo_agents.players.valued import ValueAgent
from ludo_agents.solver.iteration import Solution
from ludo_agents.solver.solutions import solve
from ludo_agents.value.features.seats import features

__all__ = [
    "NAMES",
    "Agent",
    "Solution",
    "ValueAgent",
    "arena",
    "compare",
    "dataset",
    "export",
    "features",
    "grade",
    "load",
    "rollout",
    "solve",
]
