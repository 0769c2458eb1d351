"""When a move is costly, and why another was better."""

from collections.abc import Iterator
from typing import NamedTuple

from ludo_cli.coach.hints import Choice
from ludo_cli.session.session import Session
from ludo_env.drawing import words
from ludo_env.engine.board import HOME, LAST

COSTLY = 0.015  # of win chance: the tutor speaks up, and the move becomes a puzzle
SLIGHT = 0.005  # smaller differences are within the coach's own error
CLEARLY_RISKIER = 0.08


class Lesson(NamedTuple):
    choice: Choice
    played: int

    @property
    def cost(self) -> float:
        return self.choice.cost(self.played)

    @property
    def reason(self) -> str:
        """A sentence or two on the better move, which they call "it"."""
        good = list(dict.fromkeys(_merits(self.choice, self.played)))[:2]
        bad = list(_faults(self.choice, self.played))[:1]
        if not good and not bad:
            good = [_quiet_merit(self.choice, self.played)]
        merits = [f"It {words.listed(good)}."] if good else []
        return " ".join([*merits, *(f"The move played {fault}." for fault in bad)])


def objection(session: Session, choice: Choice) -> Lesson | None:
    """To the move just played, if a person chose it and it was costly. It is made only once."""
    game, pawn = session.game, session.game.turns[-1].pawn
    is_chosen = len(choice.pawns) > 1 and choice.position.turn not in session.bots
    if pawn is None or not is_chosen or game.winners:
        return None
    heard = (undone for roll, undone in session.taken_back if roll == len(game.turns) - 1)
    insists = choice.first_alike(pawn) in map(choice.first_alike, heard)
    return None if insists or choice.cost(pawn) < COSTLY else Lesson(choice, pawn)


def _achievements(choice: Choice, pawn: int) -> list[str]:
    told = choice.stories[pawn]
    move = told.move
    done = {
        "wins the game": told.wins,
        f"captures {words.victims(told)}" if told.victims else "": told.victims,
        "brings a pawn out": move.comes_out,
        "brings a pawn home": move.comes_home,
        "reaches the safety of the column": move.leaves_track and not move.comes_home,
        "earns another roll": move.rolls_again,
        "reaches a star": move.lands_safe and not move.comes_out,
    }
    good = [text for text, is_good in words.effects(told).items() if is_good]
    return [*(text for text, holds in done.items() if holds), *good]


def _merits(choice: Choice, played: int) -> Iterator[str]:
    theirs = _achievements(choice, played)
    return (text for text in _achievements(choice, choice.best) if text not in theirs)


def _faults(choice: Choice, played: int) -> Iterator[str]:
    told, better = choice.stories[played], choice.stories[choice.best]
    risks, fewer = choice.risks_after[played], choice.risks_after[choice.best]
    places = list(choice.position.pawns[told.owner] or ())
    places[played] = told.move.target
    worse = [pawn for pawn in range(4) if risks[pawn] - fewer[pawn] > CLEARLY_RISKIER]
    if worse:  # the one with the most to lose
        pawn = max(worse, key=lambda pawn: (risks[pawn] - fewer[pawn]) * (places[pawn] + 1))
        does = "puts a pawn at" if pawn == played else "leaves a pawn at"
        risk = words.risk(risks[pawn])
        yield f"{does} a {risk} risk of being hit, {HOME - places[pawn]} from home"
    if told.breaks_block and not better.breaks_block:
        yield "breaks a block"
    if told.move.origin > LAST >= better.move.origin:
        yield "spends the roll on a pawn that was safe already"
    if _leaves_star(choice, played) and not _leaves_star(choice, choice.best):
        yield "gives up a safe square"
    if told.overtakes and not better.overtakes:
        yield "runs past an opponent that it could have chased"


def _leaves_star(choice: Choice, pawn: int) -> bool:
    told = choice.stories[pawn]
    return told.starts_safe and not told.move.lands_safe and told.move.target <= LAST


def _quiet_merit(choice: Choice, played: int) -> str:
    told, better = choice.stories[played], choice.stories[choice.best]
    if better.move.origin > told.move.origin:
        return "hurries a pawn that has more to lose"
    return "brings up a pawn from behind, and leaves the one ahead where it is"
