"""A user's function or object that stays in the user's own process."""

from collections.abc import Callable
from typing import Any

from ludo_agents.outside.user_code import UserCode
from ludo_agents.players.agent import raised
from ludo_agents.players.trained import survive_forks
from ludo_env.arrays.states import States
from ludo_env.errors import FaultError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array
from ludo_host.caller import Caller
from ludo_host.traits import traits_of


def _name_of(player: Any) -> str:
    name = getattr(player, "name", None) or getattr(player, "__name__", None)
    return str(name or type(player).__name__)


def _guarded(call: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        raise raised(error) from error


class LocalCode(UserCode):
    def __init__(self, player: Any) -> None:
        traits = traits_of(player)
        super().__init__(_name_of(player) if traits.way else brief(player), traits)
        self.player = player
        self._caller = Caller(player)
        survive_forks()

    def _seed(self, seed: int) -> None:
        _guarded(self._caller.seed, seed)

    def _on_new_games(self, games: Array, seats: Array) -> None:
        _guarded(self._caller.call, "on_new_games", games, seats)

    def _act_on_each(self, seen: dict[str, Array]) -> list[Any]:
        answers: list[Any] = []
        try:
            _guarded(self._caller.call_for_each, self.way, seen, answers.append)
        except FaultError as fault:
            fault.answered = answers
            raise
        return answers

    def _act_on_batch(self, seen: dict[str, Array]) -> Any:
        return _guarded(self._caller.call, self.way, seen)

    def _choose(self, states: States, **more: Array) -> Any:
        return _guarded(self._caller.call, self.way, states, *more.values())

    def _values(self, states: States) -> Any:
        return _guarded(self._caller.call, "values", states)

    def _respond(self, prompts: list[str]) -> Any:
        return _guarded(self._caller.call, "respond", prompts)
