"""The players of one game, and what to call them."""

from dataclasses import dataclass, field
from pathlib import Path

from ludo_agents.players.spec import GENERATIONS, Spec
from ludo_cli.session.lineup import HUMAN, MAX_NAME
from ludo_env import COLORS, Record
from ludo_env.drawing.words import tags
from ludo_env.support.checks import harmless


def short_name(player: str) -> str:
    """What to call a record's player. One of ours has its number only if there is a newer one."""
    spec = Spec.parse(player, stored=True)
    if spec.level and spec.lookahead is None:
        is_newest = spec.level in GENERATIONS and spec.generation == GENERATIONS[spec.level]
        return spec.level if is_newest else str(spec.exact)
    path = Path(spec.source if spec.code else player)
    return harmless(path.parent.name if path.name == "agent.safetensors" else path.name or player)


@dataclass(frozen=True)
class Cast:
    players: dict[int, str]  # by seat, as in a record: there a bare level is of generation 1
    names: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, record: Record) -> "Cast":
        players = {seat: name for seat, name in enumerate(record.players) if name is not None}
        return cls(players, {seat: name for seat, name in enumerate(record.names) if name})

    @property
    def humans(self) -> list[int]:
        return [seat for seat, player in self.players.items() if player == HUMAN]

    def role(self, seat: int) -> str:
        """Who sits there: a name, "you", "human" where several share the keyboard, or a bot."""
        if seat in self.names:
            return harmless(self.names[seat][:MAX_NAME])
        return "you" if self.humans == [seat] else short_name(self.players[seat])

    def who(self, seat: int) -> str:
        """The subject of a sentence."""
        return self.role(seat) if seat in self.names else COLORS[seat].title()

    def pawns(self, seat: int, pawns: list[int]) -> str:
        """B2, your R1, or Ada's R1 where several people play."""
        whose = "your " if self.humans == [seat] else f"{self.who(seat)}'s " * (seat in self.names)
        return whose + tags(seat, pawns)

    def title(self, seat: int) -> str:
        return f"{COLORS[seat].title()} ({self.role(seat)})"

    def verdict(self, winners: tuple[int, ...]) -> str:
        return f"{' and '.join(map(self.title, winners))} win{'s' * (len(winners) == 1)}!"
