"""`LudoText-v0`: `Ludo-v0` in words, for a language model."""

import string
from typing import Any

import numpy as np
from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory

from ludo_env.bots.bot import NEVER_LEGAL, announce, wrong_answer
from ludo_env.bots.plugins import find_judge
from ludo_env.drawing.description import describe, describe_rules, prompt
from ludo_env.drawing.reading import Reply
from ludo_env.engine.rules import Players, Rules
from ludo_env.envs.gym_env import LudoGymEnv
from ludo_env.errors import AgentError, IllegalMoveError, LudoError
from ludo_env.support.checks import known_keywords

LONGEST_PROMPT = 4096  # characters. Four players with every pawn in reach come to about half.
LONGEST_SAMPLE = 4096  # of the action space. `step` itself takes any text, of any length.
FORFEITED = "The game is over: your reply named no legal move."


class Prompts(Text):
    """A `Text` that keeps out of shared memory, where Gymnasium would read it only once."""


@create_shared_memory.register(Prompts)
def _refuse_shared_memory(*_: Any, **__: Any) -> None:
    raise LudoError('for async prompts, give make_vec  vector_kwargs={"shared_memory": False}')


class LudoTextEnv(LudoGymEnv):
    """The observation is a prompt, and the action is a reply that names a pawn.

    With a `judge`, a move's reward is minus the chance to win that it gave away.
    """

    environment = "LudoText-v0"

    @known_keywords
    def __init__(
        self,
        render_mode: str | None = None,
        *,
        rules: Rules | str = "classic",
        players: Players = 4,
        opponents: Any = None,
        pool: Any = None,
        partner: Any = None,
        seat: int | str | None = None,
        judge: Any = None,
        illegal: str = "play",
        reward: str = "win",
        max_steps: int | None = None,
        events: bool = False,
    ) -> None:
        super().__init__(
            render_mode,
            rules=rules,
            players=players,
            opponents=opponents,
            pool=pool,
            partner=partner,
            seat=seat,
            illegal=illegal,
            skip_forced=True,
            reward=reward,
            max_steps=max_steps,
            events=events,
        )
        self._options = self._versus.runner.options
        if judge is not None and self._options.reward != "win":
            raise LudoError("a judge's price replaces the game's reward, so leave out `reward`")
        self._judge = None if judge is None else find_judge(judge, self.environment)
        self._rules_text = describe_rules(self.rules)
        self.observation_space = Prompts(LONGEST_PROMPT, charset=string.printable)
        self.action_space = Text(LONGEST_SAMPLE, min_length=0, charset=string.printable)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        _, info = super().reset(seed=seed, options=options)
        if self._judge:
            self._judge.seed(int(self.np_random.integers(2**32)))
            # A judge with memory hears of the game, as bot 0 in every seat that is in use.
            lineups = np.where(self.states().seated, 0, -1)
            announce([(0, self._judge)], self.states().game, lineups)
        return self._prompt(), info | self._facts()

    def step(self, action: Any) -> tuple[str, float, bool, bool, dict[str, Any]]:
        self._require_a_running_game()
        reply = Reply.read(action)
        legal = self._legal()
        fault = None if reply.pawn in legal else f"the model {wrong_answer(reply).what}"
        if fault and self._options.illegal == "raise":
            raise IllegalMoveError(f"{fault}. The legal pawns are {legal}")

        moved_pawn = reply.pawn
        action_of_the_step = reply.pawn
        if fault:
            moved_pawn = legal[0] if self._options.illegal == "play" else None
            action_of_the_step = NEVER_LEGAL
        judged_reward = self._judged_reward(moved_pawn) if self._judge else None

        assert action_of_the_step is not None
        _, games_reward, terminated, truncated, info = self._play(action_of_the_step)
        reward = games_reward if judged_reward is None else judged_reward
        return (
            self._prompt(),
            reward,
            terminated,
            truncated,
            info | self._facts() | {"fault": fault},
        )

    def _judged_reward(self, pawn: int | None) -> float:
        """Without a pawn, the game is forfeited. That gives away all the chance that there was."""
        assert self._judge
        (chances,) = self._judge.move_chances(self.states())  # (4,), by pawn; NaN where illegal
        if np.nanmin(chances) < -0.001 or np.nanmax(chances) > 1.001:
            raise AgentError(
                f"a judge's values are from 0 to 1; {self._judge.name!r} gave {chances}"
            )
        kept = 0.0 if pawn is None else chances[pawn]
        return float(kept - np.nanmax(chances))

    def _legal(self) -> list[int]:
        return np.flatnonzero(self.action_masks()).tolist()

    def _prompt(self) -> str:
        if self.die:
            return prompt(self.rules, self.position, self.die)
        if self.position.winners:
            return describe(self.rules, self.position, brief=True)
        return FORFEITED

    def _facts(self) -> dict[str, Any]:
        return {
            "rules": self._rules_text,
            "legal": self._legal(),
            "position": self.position,
            "die": self.die or 0,  # a vector environment cannot mix numbers with None
        }

    def close(self) -> None:
        super().close()
        if self._judge:
            self._judge.close()
