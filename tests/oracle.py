"""A second engine and a second heuristic, as naive as can be. They share no code with the first."""

from fractions import Fraction

MARKED = [0, 8, 13, 21, 26, 34, 39, 47]


def square(seat, progress):
    return (13 * seat + progress) % 52 if 0 <= progress <= 50 else None


def standing_on(pawns, where):
    return [
        (seat, index)
        for seat in range(4)
        for index, progress in enumerate(pawns[seat] or [])
        if where is not None and square(seat, progress) == where
    ]


def is_blocked(rules, pawns, seat, progress):
    owners = [owner for owner, _ in standing_on(pawns, square(seat, progress)) if owner != seat]
    return rules.blocks and len(set(owners)) < len(owners)


def legal_moves(rules, pawns, turn, sixes, die):
    if die == 6 and sixes == 2:
        return []
    legal = []
    for index, progress in enumerate(pawns[turn]):
        if progress == -1 and die != 6:
            continue
        path = [0] if progress == -1 else [progress + step for step in range(1, die + 1)]
        if path[-1] <= 56 and not any(is_blocked(rules, pawns, turn, step) for step in path):
            legal.append(index)
    return legal


def play(rules, pawns, turn, sixes, die, index):
    """Returns the pawns, the turn and the count of sixes."""
    pawns = [None if own is None else list(own) for own in pawns]
    again = die == 6 and sixes < 2
    sixes = sixes + 1 if again else 0
    if index is not None:
        progress = 0 if pawns[turn][index] == -1 else pawns[turn][index] + die
        pawns[turn][index] = progress
        if not (rules.safe_squares and square(turn, progress) in MARKED):
            for seat, victim in standing_on(pawns, square(turn, progress)):
                if seat != turn:
                    pawns[seat][victim] = -1
                    again = again or rules.capture_bonus
        again = again or (progress == 56 and rules.home_bonus)
    if pawns[turn] == [56] * 4:
        sixes = 0
    elif not again:
        turn = next(seat % 4 for seat in range(turn + 1, turn + 4) if pawns[seat % 4])
    return tuple(own and tuple(own) for own in pawns), turn, sixes


def danger(rules, pawns, seat, progress):
    where = square(seat, progress)
    in_block = rules.blocks and pawns[seat].count(progress) > 1
    if where is None or in_block or (rules.safe_squares and where in MARKED):
        return 0
    missed = Fraction(1)
    for other in range(4):
        if other != seat and pawns[other]:
            faces = {
                die
                for die in range(1, 7)
                for origin in pawns[other]
                if (origin >= 0 and square(other, origin + die) == where)
                or (origin == -1 and die == 6 and square(other, 0) == where)
            }
            missed *= 1 - Fraction(len(faces), 6)
    return 1 - missed


def heuristic_score(rules, pawns, turn, die, index):
    after = play(rules, pawns, turn, 0, die, index)[0]
    origin, target = pawns[turn][index], after[turn][index]
    captured = [
        was
        for seat in range(4)
        for was, now in zip(pawns[seat] or [], after[seat] or [], strict=True)
        if seat != turn and was != now
    ]
    score = Fraction(origin, 20) + (15 + sum(was + 1 for was in captured) if captured else 0)
    score += 22 * (origin == -1) + 8 * (0 <= origin <= 50 < target) - 6 * (origin > 50)
    return score - sum(
        Fraction(8, 5) * danger(rules, after, turn, p) * (p + 12) for p in after[turn]
    )
