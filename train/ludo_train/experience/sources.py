"""What every source of lessons can do, and which one a run's settings ask for."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from ludo_agents.players.judge import Judge
from ludo_agents.value.evaluator import Evaluator
from ludo_env.bots.bot import Bot
from ludo_train.experience.games import Games
from ludo_train.experience.opponents import AgainstOpponents
from ludo_train.experience.selfplay import SelfPlay
from ludo_train.experience.teacher import Teacher
from ludo_train.learning.lessons import Lessons
from ludo_train.settings.fields import Settings


class Source(Protocol):
    games: Games

    def play(self, evaluator: Evaluator) -> Any:
        """Play `round_rolls` in every game. The learner moves by the evaluator."""

    def lessons(self, played: Any, /) -> Lessons:
        """What to learn from that, in a random order."""


def source_of_lessons(
    settings: Settings,
    random: np.random.Generator,
    opponents: Sequence[Bot] = (),
    teacher: Judge | None = None,
) -> Source:
    games = Games(settings, random, len(opponents))
    player = (
        AgainstOpponents(settings, games, opponents) if opponents else SelfPlay(settings, games)
    )
    return Teacher(teacher, player) if teacher else player
