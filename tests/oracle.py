"""A second engine and a second heuristic, as naive as can be. They share no code with the first."""

from fractions import Fraction

MARKED = [0, 8, 13, 21, 26, 34, 39, 47]
ENTRY = {"six": [6], "one_or_six": [1, 6], "any": [1, 2, 3, 4, 5, 6]}
PARTNER = [2, 3, 0, 1]


def square(seat, progress):
    return (13 * seat + progress) % 52 if 0 <= progress <= 50 else None


def friends(rules, seat):
    return [seat, PARTNER[seat]] if rules.teams else [seat]


def is_home(pawns, seat):
    return list(pawns[seat] or []) == [56] * 4


def moved_by(rules, pawns, turn):
    return PARTNER[turn] if rules.teams and is_home(pawns, turn) else turn


def winners(rules, pawns):
    return tuple(s for s in range(4) if all(is_home(pawns, seat) for seat in friends(rules, s)))


def standing_on(pawns, where):
    return [
        (seat, index)
        for seat in range(4)
        for index, progress in enumerate(pawns[seat] or [])
        if where is not None and square(seat, progress) == where
    ]


def block_owners(rules, pawns, where):
    owners = [owner for owner, _ in standing_on(pawns, where)]
    return {owner for owner in owners if rules.blocks and owners.count(owner) > 1}


def path_of(rules, progress, die):
    """None where the roll does not suit the pawn."""
    if progress == -1:
        return [0] if die in ENTRY[rules.entry] else None
    if progress == 56 or (progress + die > 56 and rules.exact_home):
        return None
    return [progress + step for step in range(1, die + 1) if progress + step <= 56]


def legal_moves(rules, pawns, turn, sixes, die):
    if rules.three_sixes and die == 6 and sixes == 2:
        return []
    seat, legal = moved_by(rules, pawns, turn), []
    for index, progress in enumerate(pawns[seat]):
        path = path_of(rules, progress, die)
        met = [block_owners(rules, pawns, square(seat, step)) for step in path or []]
        if path and all(owners <= set(friends(rules, seat)) for owners in met):
            legal.append(index)
    return legal


def play(rules, pawns, turn, sixes, die, index):
    """Returns the pawns, the turn and the count of sixes."""
    pawns = [None if own is None else list(own) for own in pawns]
    third = rules.three_sixes and die == 6 and sixes == 2
    again = die == 6 and rules.six_bonus and not third
    if index is not None:
        mover = moved_by(rules, pawns, turn)
        progress = pawns[mover][index] = path_of(rules, pawns[mover][index], die)[-1]
        if not (rules.safe_squares and square(mover, progress) in MARKED):
            for seat, victim in standing_on(pawns, square(mover, progress)):
                if seat not in friends(rules, mover):
                    pawns[seat][victim] = -1
                    again = again or rules.capture_bonus
        again = again or (progress == 56 and rules.home_bonus)
    sixes = sixes + 1 if rules.three_sixes and die == 6 and again else 0
    if winners(rules, pawns):
        sixes = 0
    elif not again:
        turn = next(seat % 4 for seat in range(turn + 1, turn + 4) if pawns[seat % 4])
    return tuple(own and tuple(own) for own in pawns), turn, sixes


def danger(rules, pawns, seat, progress):
    where = square(seat, progress)
    if (
        where is None
        or block_owners(rules, pawns, where)
        or (rules.safe_squares and where in MARKED)
    ):
        return 0
    missed = Fraction(1)
    for roller in range(4):
        if roller not in friends(rules, seat) and pawns[roller]:
            other = moved_by(rules, pawns, roller)
            faces = {
                die
                for die in range(1, 7)
                for origin in pawns[other]
                if (path := path_of(rules, origin, die)) and square(other, path[-1]) == where
            }
            missed *= 1 - Fraction(len(faces), 6)
    return 1 - missed


def heuristic_score(rules, pawns, turn, die, index):
    after, mover = play(rules, pawns, turn, 0, die, index)[0], moved_by(rules, pawns, turn)
    origin, target = pawns[mover][index], after[mover][index]
    captured = [
        was
        for seat in range(4)
        for was, now in zip(pawns[seat] or [], after[seat] or [], strict=True)
        if seat != mover and was != now
    ]
    score = Fraction(origin, 20) + (15 + sum(was + 1 for was in captured) if captured else 0)
    score += 22 * (origin == -1) + 8 * (0 <= origin <= 50 < target) - 6 * (origin > 50)
    return score - sum(
        Fraction(8, 5) * danger(rules, after, mover, p) * (p + 12) for p in after[mover]
    )
