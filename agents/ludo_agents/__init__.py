"""Ludo players, the arena that rates them, and the solver that grades them."""

from ludo_agents.players.agent import Agent
from ludo_agents.players.catalog import load
from ludo_agents.players.spec import NAMES
from ludo_agents.players.valued import ValueAgent
from ludo_agents.solver.iteration import Solution
from ludo_agents.solver.solutions import solve
from ludo_agents.tournament.arena import arena
from ludo_agents.tournament.comparison import compare
from ludo_agents.tournament.datasets import dataset
from ludo_agents.tournament.grading import grade
from ludo_agents.tournament.rollouts import rollout
from ludo_agents.value.features.seats import features

__all__ = [
    "NAMES",
    "Agent",
    "Solution",
    "ValueAgent",
    "arena",
    "compare",
    "dataset",
    "features",
    "grade",
    "load",
    "rollout",
    "solve",
]
