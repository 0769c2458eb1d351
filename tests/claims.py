"""Checks each sentence of a lesson against the naive engine. One that it does not know fails."""

import re

import oracle
from ludo_env.drawing import words

LETTERS, COLORS = "RBGY", ["red", "blue", "green", "yellow"]
PAWN = r"[RBGY][1-4]"
KINDS = {}


def claim(pattern):
    return lambda check: KINDS.setdefault(re.compile(pattern.replace("@", f"({PAWN})")), check)


def index(tag):
    return LETTERS.index(tag[0]), int(tag[1]) - 1


def hit_chance(rules, pawns, hunter, prey, sixes=0, rolls=3):
    total = 0
    for die in range(1, 7):
        best = 0
        legal = oracle.legal_moves(rules, pawns, hunter, sixes, die)
        own = pawns[oracle.moved_by(rules, pawns, hunter)]
        for pawn in {own[pawn]: pawn for pawn in legal}.values() or [None]:
            after, turn, more = oracle.play(rules, pawns, hunter, sixes, die, pawn)
            if after[prey[0]][prey[1]] != pawns[prey[0]][prey[1]]:
                best = 1
            elif rolls > 1 and turn == hunter and not oracle.winners(rules, after):
                best = max(best, hit_chance(rules, after, hunter, prey, more, rolls - 1))
        total += best / 6
    return total


class Board:
    """After one move."""

    def __init__(self, choice, pawn):
        self.rules, self.before, self.die = choice.rules, choice.position.pawns, choice.die
        self.mover, self.moved = choice.position.turn, (choice.position.owner, pawn)
        self.pawns, self.turn, _ = oracle.play(
            self.rules, self.before, self.mover, choice.position.sixes, self.die, pawn
        )
        self.side = oracle.friends(self.rules, self.mover)

    def at(self, tag, pawns=None):
        return (pawns or self.pawns)[index(tag)[0]][index(tag)[1]]

    def square(self, tag):
        return oracle.square(index(tag)[0], self.at(tag))

    def chases(self, tag, prey):
        """The steps from a pawn to another's square, if no block stands before that."""
        seat, start = index(tag)[0], self.at(tag)
        for progress in range(start + 1, 51) if start >= 0 else ():
            if (square := oracle.square(seat, progress)) == self.square(prey):
                return progress - start
            if oracle.block_owners(self.rules, self.pawns, square) - {
                *oracle.friends(self.rules, seat)
            }:
                break
        return None

    def tags(self, seats):
        return [f"{LETTERS[seat]}{pawn}" for seat in seats for pawn in range(1, 5)]

    def risk(self, tag):
        missed = 1
        for seat in range(4):
            if self.pawns[seat] and seat not in self.side:
                missed *= 1 - hit_chance(self.rules, self.pawns, seat, index(tag))
        return 1 - missed

    def verb(self, tag):
        return "lands" if index(tag) == self.moved else "stays"

    def is_in_block(self, tag):
        return bool(oracle.block_owners(self.rules, self.pawns, self.square(tag)) & {*self.side})

    def victims(self):
        others = self.tags(seat for seat in range(4) if self.pawns[seat] and seat not in self.side)
        return [tag for tag in others if self.at(tag) != self.at(tag, self.before)]

    def check(self, text):
        """Returns the kinds of the sentences."""
        kinds = set()
        for sentence in re.split(r"(?<=\.) ", text) if text else ():
            matches = (pattern.fullmatch(sentence.removesuffix(".")) for pattern in KINDS)
            found = next(filter(None, matches), None)
            assert found, sentence
            assert KINDS[found.re](self, *found.groups()), sentence
            kinds.add(found.re)
        return kinds


def is_about(percent, chance):
    return abs(int(percent) - 100 * chance) < 0.501 or (percent == "1" and 0 < chance < 0.01)


@claim(r"@ captures nothing")
def _(board, tag):
    return index(tag) == board.moved and not board.victims()


@claim(r"@ sends (.*) back (?:(\d+) squares? )?to the yard")
def _(board, mover, whom, squares):
    assert index(mover) == board.moved
    lost = sum(board.at(tag, board.before) for tag in board.victims())
    return (re.findall(PAWN, whom), int(squares or 0)) == (board.victims(), lost)


@claim(r"@ (comes out|waits .*): (\w+) pawns? on the track")
def _(board, tag, does, count):
    waits = {"six": "for another 6", "one_or_six": "for a 1 or a 6", "any": "in the yard"}
    expected = {0: "comes out", -1: f"waits {waits[board.rules.entry]}"}[board.at(tag)]
    running = sum(0 <= progress <= 50 for progress in board.pawns[index(tag)[0]])
    return (board.at(tag, board.before), does, count) == (-1, expected, words.NUMBERS[running])


@claim(r"@ is (in the yard|home|safe in the column)")
def _(board, tag, where):
    return board.at(tag) in {"in the yard": [-1], "home": [56]}.get(where, range(51, 56))


@claim(r"@ is safe (on a star|in a block)")
def _(board, tag, where):
    is_on_star = board.rules.safe_squares and board.square(tag) in oracle.MARKED
    return (is_on_star if "star" in where else board.is_in_block(tag)) and not board.risk(tag)


@claim(r"@ is out of reach")
def _(board, tag):
    return board.square(tag) is not None and not board.risk(tag)


@claim(r"@ (lands|stays) (.*): an? (\d+)% risk")
def _(board, tag, verb, leads, percent):
    for lead in re.split(", | and ", leads):
        if found := re.fullmatch(rf"(\d+) ahead of ({PAWN})", lead):
            assert board.chases(found[2], tag) == int(found[1])
            assert index(found[2])[0] not in board.side
        else:
            past, color = re.fullmatch(r"(?:on|(\d+) past) (\w+)'s start", lead).groups()
            assert oracle.square(seat := COLORS.index(color), int(past or 0)) == board.square(tag)
            assert -1 in board.pawns[seat]
    return verb == board.verb(tag) and is_about(percent, board.risk(tag))


def nearest_behind(board, prey):
    steps = (board.chases(own, prey) for own in board.tags(board.side))
    return min(filter(None, steps), default=None)


def chance_to_hit(board, prey):
    return hit_chance(board.rules, board.pawns, board.mover, index(prey))


@claim(r"@ (lands|stays) (\d+) behind @(?:: an? (\d+)% chance to hit it)?")
def _(board, tag, verb, distance, prey, percent):
    assert int(distance) == board.chases(tag, prey) == nearest_behind(board, prey)
    return verb == board.verb(tag) and is_about(percent or 0, chance_to_hit(board, prey))


@claim(r"You have an? (\d+)% chance to hit @")
def _(board, percent, prey):
    return is_about(percent, chance_to_hit(board, prey))


@claim(r"No pawn of yours is close behind @")
def _(board, prey):
    return (nearest_behind(board, prey) or 99) > 12 and not chance_to_hit(board, prey)


@claim(r"@ runs an? (\d+)% risk")
def _(board, tag, percent):
    return is_about(percent, board.risk(tag))


@claim(r"@ stays (\d+) before (\w+)'s start")
def _(board, tag, distance, color):
    ahead = oracle.square(index(tag)[0], board.at(tag) + int(distance))
    return (board.verb(tag), ahead) == ("stays", 13 * COLORS.index(color))


@claim(r"@ passes (\w+)'s start, with (\w+) pawns? to follow")
def _(board, tag, color, count):
    seat, passed = COLORS.index(color), range(board.at(tag, board.before) + 1, board.at(tag))
    waiting = sum(progress <= 0 for progress in board.pawns[seat])
    squares = [oracle.square(index(tag)[0], progress) for progress in passed]
    return 13 * seat in squares and count == words.NUMBERS[waiting]


@claim(r"@'s block stands (\d+) ahead of @")
def _(board, tag, distance, chaser):
    return board.is_in_block(tag) and board.chases(chaser, tag) == int(distance)


@claim(r"@ meets no block of yours for (\d+) squares")
def _(board, tag, squares):
    blocks = [own for own in board.tags(board.side) if board.is_in_block(own)]
    return all((board.chases(tag, own) or 99) > int(squares) for own in blocks)


@claim(r"@ comes home, but was safe already")
def _(board, tag):
    return board.at(tag) == 56 > board.at(tag, board.before) > 50


@claim(r"@ gains (\d) squares? on the track")
def _(board, tag, squares):
    return min(board.at(tag), 51) - board.at(tag, board.before) == int(squares)


@claim(r"@ goes up the column, and still needs an exact roll")
def _(board, tag):
    return board.rules.exact_home and board.verb(tag) == "lands" and 50 < board.at(tag) < 56


@claim(r"(You roll again|Your turn ends)")
def _(board, which):
    return (board.turn == board.mover) == ("again" in which)


def moved_tag(board):
    return f"{LETTERS[board.moved[0]]}{board.moved[1] + 1}"


def opponents(board):
    return board.tags(seat for seat in range(4) if board.pawns[seat] and seat not in board.side)


def is_on_a_star(board, tag, pawns=None):
    square = oracle.square(index(tag)[0], board.at(tag, pawns))
    return bool(board.rules.safe_squares) and square in oracle.MARKED


def is_sheltered(board, tag):
    return board.square(tag) is None or is_on_a_star(board, tag) or board.is_in_block(tag)


def holds_up(board, chaser):
    blocks = (own for own in board.tags(board.side) if board.square(own) is not None)
    return any(board.is_in_block(own) and (board.chases(chaser, own) or 99) <= 12 for own in blocks)


def passed_squares(board):
    tag = moved_tag(board)
    start = board.at(tag, board.before)
    way = range(start + 1, min(board.at(tag), 51)) if start >= 0 else ()
    return {oracle.square(board.moved[0], progress) for progress in way}


def check_clause(clause, it, other):
    """What moving a pawn is said to do. `it` is the board after that, `other` after the other."""
    pawns = re.findall(PAWN, clause)
    if clause.startswith("captures"):
        return pawns == it.victims()
    if "get away" in clause:
        return pawns == other.victims()
    if clause.startswith(("risks", "exposes")):
        assert all(int(n) == it.at(pawns[0]) for n in re.findall(r" (\d+) squares", clause))
        return it.risk(pawns[0]) >= max(other.risk(pawns[0]), 1e-9) - 1e-12
    if "safer" in clause:
        return it.risk(pawns[0]) <= other.risk(pawns[0]) + 1e-12
    if "shelter" in clause:
        sheltered, bare = (other, it) if "without" in clause else (it, other)
        return is_sheltered(sheltered, pawns[0]) and not is_sheltered(bare, pawns[0])
    if clause.startswith("chases") or clause.endswith(" off"):
        hunter, idler = (it, other) if clause.startswith("chases") else (other, it)
        return chance_to_hit(hunter, pawns[0]) >= chance_to_hit(idler, pawns[0]) - 1e-12
    if clause.startswith("holds") or clause.endswith(" through"):
        wall, gap = (it, other) if clause.startswith("holds") else (other, it)
        return holds_up(wall, pawns[0]) and not holds_up(gap, pawns[0])
    if clause.startswith(("spends", "brings")) or "out of play" in clause:
        out, waiting = (it, other) if clause.startswith("brings") else (other, it)
        assert "spends a 6" not in clause or (it.die, it.rules.entry) == (6, "six")
        return out.at(moved_tag(out)) == 0 != waiting.at(moved_tag(waiting))
    if "in wait" in clause or "hunted" in clause:
        runner = other if "in wait" in clause else it
        starts = {13 * index(tag)[0] for tag in opponents(runner)}
        return pawns == [moved_tag(runner)] and bool(starts & passed_squares(runner))
    if clause.startswith("wastes"):
        start, end = it.at(moved_tag(it), it.before), it.at(moved_tag(it))
        return 0 < int(clause.split()[1]) <= end - max(start, 51)
    if clause == "gains ground":
        return it.at(moved_tag(it), it.before) <= 50 < other.at(moved_tag(other))
    again, over = {"earns a roll": (it, other), "gives up a free roll": (other, it)}[clause]
    return again.turn == again.mover != over.turn


def check_why(why, worse, better):
    """The one sentence that sums up: its flaw is true of the worse move, and so is what tempts."""
    tag, clauses = re.match(rf"Moving ({PAWN}) ([^.]*)\.", why).groups()
    assert index(tag) == worse.moved
    flaw, *lure = clauses.split(", though it ")
    assert not {*re.findall(PAWN, flaw)} & {*re.findall(PAWN, "".join(lure))}
    for clause in (flaw, *lure):
        assert check_clause(clause, worse, better), clause


def stops_in_reach(board):
    tag = moved_tag(board)
    behind = (board.chases(other, tag) or 99 for other in opponents(board))
    return not is_sheltered(board, tag) and min(behind) <= 6 and board.risk(tag) > 0


def follows(principle, board):
    """Whether a move does as a principle says."""
    tag = moved_tag(board)
    start, end = board.at(tag, board.before), board.at(tag)
    resting = [own for own in board.tags(board.side) if is_on_a_star(board, own)]
    rested = [own for own in board.tags(board.side) if is_on_a_star(board, own, board.before)]
    yards = {13 * index(own)[0] for own in opponents(board) if board.at(own) == -1}
    others = {board.square(own) for own in opponents(board)}
    return {
        "CAPTURE": lambda: bool(board.victims()),
        "COME_OUT": lambda: start == -1,
        "REACH": lambda: not stops_in_reach(board),
        "STAR": lambda: len(resting) - len(rested),
        "BLOCK": lambda: 0 <= end <= 50 and board.pawns[board.moved[0]].count(end) == 2,
        "COLUMN": lambda: start <= 50 < end,
        "TRACK": lambda: start <= 50,
        "AGAIN": lambda: board.turn == board.mover,
        "HUNT": lambda: not others & passed_squares(board),
        "AMBUSH": lambda: not yards & passed_squares(board),
    }[principle.name]()


def check_principle(principle, worse, better):
    """The better move follows it, and the worse one does not."""
    assert follows(principle, better) > follows(principle, worse), principle
