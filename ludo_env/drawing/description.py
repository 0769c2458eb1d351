"""A whole position in plain words, for a language model, a screen reader or a bug report."""

from collections.abc import Iterable, Iterator

from ludo_env.drawing import words
from ludo_env.engine import core, threats
from ludo_env.engine.board import COLORS, HOME, LAST, MARKED, TRACK, YARD, square_of, who_won
from ludo_env.engine.moves import story
from ludo_env.engine.position import Position, as_position
from ludo_env.engine.rules import Rules, as_rules, check_die, checked_state, rules_name
from ludo_env.support.bits import members
from ludo_env.support.checks import flag


def _square(seat: int, progress: int) -> int:
    return square_of(seat, progress).bit_length() - 1


def _pawns(seat: int, numbers: list[int]) -> str:
    noun = "pawns" if len(numbers) > 1 else "pawn"
    return f"{COLORS[seat]} {noun} {words.listed(map(str, numbers))}"


def _place(seat: int, progress: int) -> str:
    if progress in (YARD, HOME):
        return "the yard" if progress == YARD else "home"
    return f"square {_square(seat, progress)}" if progress <= LAST else "the column"


def _stacks(rules: Rules, position: Position, seat: int) -> dict[int, list[int]]:
    """A seat's pawns by their progress."""
    stacks: dict[int, list[int]] = {}
    for pawn, progress in enumerate((position.pawns[seat] or ())[: rules.pawns]):
        stacks.setdefault(progress, []).append(pawn)
    return stacks


def _board(rules: Rules, seats: Iterable[int]) -> Iterator[str]:
    yield (
        f"The track has {TRACK} squares, numbered 0 to {TRACK - 1}. Pawns move to higher numbers, "
        f"and after {TRACK - 1} comes 0. From its start square a pawn has {HOME} steps to home. "
        "The last five squares before home are its column, where no opponent can come."
    )
    for seat in seats:
        start = _square(seat, 0)
        last = _square(seat, LAST)
        yield f"{words.name(seat)} starts on square {start}, and leaves the track after {last}."
    if rules.safe_squares:
        safe = (str(square) for square in range(TRACK) if MARKED >> square & 1)
        yield f"The safe squares, all called stars here, are {words.listed(safe)}."


def standing(rules: Rules, position: Position, called: words.Naming = _pawns) -> Iterator[str]:
    """Where every pawn is."""
    state = checked_state(rules, position)
    for seat in position.seats:
        for progress, pawns in _stacks(rules, position, seat).items():
            square = square_of(seat, progress)
            preposition = "" if progress == HOME else "on " if square else "in "
            facts = {
                preposition + _place(seat, progress): True,
                f"{HOME - progress} from home": YARD < progress < HOME,
                "a star": square & core.safe_squares(state),
                "a block": square & state[core.BLOCKED] & state[core.STACKED + seat],
            }
            told = ", ".join(text for text, holds in facts.items() if holds)
            yield f"{words.capital(called(seat, pawns))}: {told}."


def reach(rules: Rules, position: Position, called: words.Naming = _pawns) -> Iterator[str]:
    """Who can capture whom with the first roll of a turn."""
    state = checked_state(rules, position)
    entries = [str(face) for face in range(1, 7) if core.brings_out(state, face)]
    for seat in position.seats:
        for progress, pawns in _stacks(rules, position, seat).items():
            attackers = threats.attackers(state, seat, progress)
            stacks = dict.fromkeys((other, state[4 * other + pawn]) for other, pawn in attackers)
            for other, origin in stacks:
                steps = (_square(seat, progress) - _square(other, origin)) % TRACK
                faces = words.listed(entries, "or") if origin == YARD else steps
                who = words.capital(called(other, _stacks(rules, position, other)[origin]))
                yield f"{who} can capture {called(seat, pawns)} with a {faces}."


def move_text(
    rules: Rules, position: Position, die: int, pawn: int | None, briefly: bool = False
) -> str:
    """What a legal move does, or why there is none. `briefly` leaves the squares out."""
    if pawn is None:
        return f"no move, since {words.why_stuck(rules, position, die)}"
    told = story(checked_state(rules, position), die, pawn)
    ends = (_place(told.owner, progress) for progress in (told.move.origin, told.move.target))
    way = "" if briefly else "from {} to {}: ".format(*ends)
    facts = words.facts(told, called=_pawns)
    if told.move.rolls_again and not told.wins:
        facts.append("rolls again")
    return way + "; ".join(facts)


def _turn(rules: Rules, position: Position, die: int | None) -> Iterator[str]:
    who = words.name(position.turn)
    if position.sixes:
        yield f"{who} has just rolled {('one 6', 'two 6s in a row')[position.sixes - 1]}."
    if position.owner != position.turn:
        yield f"{who} has every pawn home, and moves {COLORS[position.owner]}'s."
    if die is None:
        yield f"{who} is to roll."
    elif not (legal := members(core.legal_pawns(checked_state(rules, position), die))):
        yield f"{who} has rolled a {die}, and has {move_text(rules, position, die, None)}."
    else:
        yield f"{who} has rolled a {die}. The legal moves are:"
        for pawns in _stacks(rules, position, position.owner).values():
            if pawns[0] in legal:
                which = words.listed(map(str, pawns), "or")
                yield f"- Pawn {which}, {move_text(rules, position, die, pawns[0])}."


def _list(title: str, lines: Iterable[str]) -> str:
    return "\n- ".join([title, *lines])


def _rules(rules: Rules, players: str, seats: Iterable[int]) -> str:
    title = f"Ludo for {players}, who roll in that order. The rules ({rules_name(rules)}):"
    in_force = _list(title, [*words.aim(rules), *words.rules_in_force(rules)])
    return f"{in_force}\n\n{_list('The board:', _board(rules, seats))}"


def describe_rules(rules: Rules | str) -> str:
    """The rules in force and the board's layout: all that a brief `describe` leaves out."""
    return _rules(as_rules(rules), f"some or all of {words.listed(COLORS)}", range(4))


def describe(
    rules: Rules | str, position: Position | str, die: int | None = None, *, brief: bool = False
) -> str:
    """The rules in force, the board, and each legal move of the die, in plain words.

    It gives no advice. Pawns are numbered 0-3, as actions are. With `brief` it leaves out the
    rules and the board's layout, which `describe_rules` gives.
    """
    rules = as_rules(rules)
    die = None if die is None else check_die(die)
    position = as_position(position)
    checked_state(rules, position)
    brief = flag(brief, "brief")

    def section(title: str, lines: Iterable[str]) -> str:
        return "\n".join(f"- {line}" for line in lines) if brief else _list(title, lines)

    sections = []
    if not brief:
        players = words.listed(COLORS[seat] for seat in position.seats)
        sections.append(_rules(rules, players, position.seats))
    sections.append(section("The pawns:", standing(rules, position)))
    if position.winners:
        sections.append(f"The game is over: {who_won(position.winners)}.")
    else:
        within = list(reach(rules, position))
        if within or not brief:
            title = "Within reach, at the first roll of a turn:"
            sections.append(section(title, within or ["No pawn can capture another."]))
        sections.append("\n".join(_turn(rules, position, die)))
    return "\n\n".join(sections)


def prompt(rules: Rules, position: Position, die: int) -> str:
    """What a language model is asked, in `LudoText-v0` and as an agent.

    Like any observation, it never changes within a version of the environment.
    """
    # With a placeholder, as in "Pawn N", small models reply with just that.
    question = 'Which pawn do you move? End with "I move pawn" and its number.'
    return f"A game of Ludo:\n{describe(rules, position, die, brief=True)}\n\n{question}"
