"""Which bots may sit down at a game, and what they need first."""

from collections.abc import Collection, Iterable

import ludo_agents
from ludo_agents.players.spec import Spec
from ludo_agents.solver.iteration import is_solved
from ludo_agents.solver.solutions import cached
from ludo_cli.session.lineup import lasting_name
from ludo_cli.session.preferences import Preferences
from ludo_env import AgentError, Rules
from ludo_env.support import jit
from ludo_env.support.shell import command_line


def trust(names: Iterable[str], preferences: Preferences) -> None:
    """Note agents of code that the user has named, so that a saved game may load them."""
    for name in map(lasting_name, names):
        if Spec.parse(name).runs_code and name not in preferences.trusted:
            preferences.trusted.append(name)
            preferences.save()


def require_trusted(names: Iterable[str], preferences: Preferences) -> None:
    """A saved game must not be able to run code just by naming it."""
    for name in names:
        if Spec.parse(name).runs_code and name not in preferences.trusted:
            raise AgentError(
                f"the saved game would run the code {name}; "
                "to allow that, name it with --continue --level"
            )


def prepare_perfect(rules: Rules, seats: Collection[int], may_solve: bool) -> None:
    """Solving takes a while, so it is done before the game and not at some move."""
    if not is_solved(rules, seats):
        raise AgentError(
            "'perfect' plays only games of two players with one or two pawns, who sit opposite"
        )
    if may_solve:
        with jit.force(compiled=True):
            ludo_agents.solve(rules, progress=True)
    if not cached(rules):
        command = command_line("ludo", "solve", "--rules", rules)
        raise AgentError(f"'perfect' needs a solved table: run  {command}")


def usual_bot(players: Iterable[str], stored: bool) -> str:
    """The first of these that plays any game at once and runs nobody's code; or else Normal.

    `stored` says that their names are a record's.
    """
    for player in players:
        spec = Spec.parse(player, stored=stored)
        if spec.level and not spec.lookahead and spec.level not in ("perfect", "master"):
            return str(spec.exact)
    return str(Spec.parse("normal").exact)
