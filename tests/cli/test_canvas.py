import itertools

import pytest

from helpers import at
from ludo_cli.screen.canvas import Canvas, Scene, cell_size
from ludo_env import Rules

# The board, written out: each track square's number, and each column's letter and progress.
MAP = """
 .  .  .  .  .  . 10 11 12  .  .  .  .  .  .
 .  .  .  .  .  .  9 b1 13  .  .  .  .  .  .
 .  .  .  .  .  .  8 b2 14  .  .  .  .  .  .
 .  .  .  .  .  .  7 b3 15  .  .  .  .  .  .
 .  .  .  .  .  .  6 b4 16  .  .  .  .  .  .
 .  .  .  .  .  .  5 b5 17  .  .  .  .  .  .
51  0  1  2  3  4  . b6  . 18 19 20 21 22 23
50 r1 r2 r3 r4 r5 r6  . g6 g5 g4 g3 g2 g1 24
49 48 47 46 45 44  . y6  . 30 29 28 27 26 25
 .  .  .  .  .  . 43 y5 31  .  .  .  .  .  .
 .  .  .  .  .  . 42 y4 32  .  .  .  .  .  .
 .  .  .  .  .  . 41 y3 33  .  .  .  .  .  .
 .  .  .  .  .  . 40 y2 34  .  .  .  .  .  .
 .  .  .  .  .  . 39 y1 35  .  .  .  .  .  .
 .  .  .  .  .  . 38 37 36  .  .  .  .  .  .
"""
CELLS = {name: divmod(index, 15) for index, name in enumerate(MAP.split())}
SIZES = [(2, 1), (3, 1), (4, 2), (6, 3), (8, 4)]


def find(canvas, text):
    rows = ["".join(glyph.char for glyph in row) for row in canvas.glyphs]
    return [
        (y // canvas.height, row.index(text) // canvas.width)
        for y, row in enumerate(rows)
        if text in row
    ]


@pytest.mark.parametrize("size", SIZES)
def test_every_progress_of_every_colour_is_on_the_right_cell(size):
    for seat, progress in itertools.product(range(4), range(-1, 57)):
        pawns = tuple((progress, 56, 56, 56) if other == seat else None for other in range(4))
        name = (
            f"{'rbgy'[seat]}{progress - 50}" if progress > 50 else str((13 * seat + progress) % 52)
        )
        expected = [(1, 1), (1, 10), (10, 10), (10, 1)][seat] if progress == -1 else CELLS[name]
        assert find(Canvas(Scene(Rules(pawns=1), pawns), size), f"{'RBGY'[seat]}1") == [expected]


@pytest.mark.parametrize("size", SIZES)
def test_all_sixteen_pawns_on_one_square_can_be_told_apart_without_colour(size):
    position = at("red=8,8,8,8 blue=47,47,47,47 green=34,34,34,34 yellow=21,21,21,21")
    canvas = Canvas(Scene(Rules.preset("open"), position.pawns), size, mono=True)
    shown = canvas.text().plain + canvas.legend().plain
    assert all(f"{letter}{number}" in shown for letter in "RBGY" for number in "1234")
    assert not any(span.style.color or span.style.bgcolor for span in canvas.text().spans)


def test_stars_are_drawn_where_the_rules_use_them():
    pawns = Rules().start().pawns
    stars = find(Canvas(Scene(Rules.preset("star"), pawns), (3, 1)), "★")
    assert sorted(stars) == sorted(CELLS[name] for name in ("8", "21", "34", "47"))
    assert not find(Canvas(Scene(Rules(), pawns), (3, 1)), "★")


def test_pawns_that_may_move_pulse_and_show_where_they_land():
    scene = Scene(Rules(), at("red=3,y,y,y green=y,y,y,y").pawns, 0, {0: 7})
    calm, bright = Canvas(scene, (3, 1)), Canvas(scene, (3, 1), pulse=True)
    assert find(calm, "(1)") == [CELLS["7"]]
    assert calm.targets == {CELLS["3"]: 0, CELLS["7"]: 0}
    assert calm.glyphs[6] != bright.glyphs[6]


def test_cell_sizes():
    assert [cell_size(*room) for room in ((40, 16), (50, 19), (80, 31), (200, 47))] == SIZES[:4]
