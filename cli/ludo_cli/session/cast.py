"""The players of one game, and what to call them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ludo_agents.players.spec import GENERATIONS, Spec
from ludo_cli.session.lineup import HUMAN, MAX_NAME, Lineup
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
    if path.name == "agent.safetensors":  # every run calls its weights so, and its folder tells
        return harmless(path.parent.name)
    return harmless(path.name or player)


def level_title(player: str) -> str:
    """As the menu writes it. Earlier generations of a level are told apart."""
    spec = Spec.parse(player, stored=True)
    if player == HUMAN:
        return "a person"
    if not spec.level or spec.lookahead is not None:
        return short_name(player)
    if spec.skill is not None:
        return f"Skill {spec.skill}"
    is_newest = spec.generation == GENERATIONS.get(spec.level)
    return spec.level.title() + ("" if is_newest else f" (generation {spec.generation})")


class StandIn(NamedTuple):
    """A bot that plays for a person who has left."""

    roll: int  # the index of the first roll that is the bot's to play
    player: str


@dataclass(frozen=True)
class Cast:
    players: dict[int, str]  # by seat, as in a record: there a bare level is of generation 1
    names: dict[int, str] = field(default_factory=dict)
    stand_ins: dict[int, StandIn] = field(default_factory=dict)

    @classmethod
    def of(cls, record: Record) -> "Cast":
        players = {seat: name for seat, name in enumerate(record.players) if name is not None}
        names = {seat: name for seat, name in enumerate(record.names) if name}
        stand_ins = {seat: StandIn(roll, player) for seat, roll, player in record.stand_ins}
        return cls(players, names, stand_ins)

    @classmethod
    def of_lineup(cls, lineup: Lineup) -> "Cast":
        """With its bots as they were typed."""
        lineup = lineup.lasting
        return cls(lineup.by_seat(), lineup.names_by_seat())

    @property
    def people(self) -> list[int]:
        """The seats of all who began the game."""
        return [seat for seat, player in self.players.items() if player == HUMAN]

    @property
    def humans(self) -> list[int]:
        """The seats of the people who have not left."""
        return [seat for seat in self.people if seat not in self.stand_ins]

    @property
    def bots(self) -> dict[int, str]:
        """By seat, with any stand-ins."""
        bots = {seat: player for seat, player in self.players.items() if player != HUMAN}
        return bots | {seat: stand_in.player for seat, stand_in in self.stand_ins.items()}

    def _plays_alone(self, seat: int) -> bool:
        """Whether the only person of the game sits there."""
        return self.people == [seat]

    def _shown_name(self, seat: int) -> str | None:
        """A record may hold a name of any length, with any characters."""
        return harmless(self.names[seat][:MAX_NAME]) if seat in self.names else None

    def known_as(self, seat: int) -> str:
        """A person in the statistics: their name, or their colour, or "" if they play alone."""
        return self.names.get(seat, "" if self._plays_alone(seat) else COLORS[seat].title())

    def role(self, seat: int) -> str:
        """Who sits there: a name, "you", "human" where several share the keyboard, or a bot."""
        name = self._shown_name(seat)
        if seat in self.stand_ins:
            return f"bot for {name}" if name else "now a bot"
        return name or ("you" if self._plays_alone(seat) else short_name(self.players[seat]))

    def who(self, seat: int) -> str:
        """The subject of a sentence."""
        name = self._shown_name(seat)
        return COLORS[seat].title() if name is None else name

    def pawns(self, seat: int, pawns: list[int]) -> str:
        """B2, your R1, or Ada's R1 where several people play."""
        if self._plays_alone(seat):
            return f"your {tags(seat, pawns)}"
        if seat in self.names:
            return f"{self.who(seat)}'s {tags(seat, pawns)}"
        return tags(seat, pawns)

    def title(self, seat: int) -> str:
        return f"{COLORS[seat].title()} ({self.role(seat)})"

    def verdict(self, winners: tuple[int, ...]) -> str:
        who = " and ".join(map(self.title, winners))
        return f"{who} wins!" if len(winners) == 1 else f"{who} win!"


def helped_people(record: Record) -> set[int]:
    """The seats of those who took help. A record that names none means all."""
    if not record.helped:
        return set()
    return set(record.helped_seats or Cast.of(record).people)
