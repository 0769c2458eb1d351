import itertools
import math

import pytest
from rich.color import Color, ColorSystem

from helpers import at, decisions
from ludo_cli.coach.hints import Choice
from ludo_cli.screen.board.canvas import Canvas
from ludo_cli.screen.board.examples import examples
from ludo_cli.screen.board.scene import Route, Scene
from ludo_cli.screen.board.surface import Scale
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
SCALES = [Scale(*cell) for cell in ((2, 2), (3, 2), (4, 3), (4, 4), (6, 6), (8, 8))]
STAR = Rules.preset("star")


def squares(canvas):
    """What is written on each square."""
    found = {}
    for cell in itertools.product(range(15), repeat=2):
        x, rows = canvas.scale.box(cell)
        found[cell] = "".join(g.char for y in rows for g in canvas.glyphs[y][x:][: canvas.scale[0]])
    return found


def find(canvas, text):
    return [cell for cell, written in squares(canvas).items() if text in written]


def middle(scale, name):
    x, rows = scale.box(CELLS[name])
    return x, rows[0]


def offering(position, die, rules=Rules(), **more):  # noqa: B008
    choice = Choice(rules, at(position), die)
    offers = tuple(Route.of(choice, pawn, str(pawn + 1)) for pawn in choice.pawns)
    return Scene(rules, choice.position.pawns, offers=offers, **more)


@pytest.mark.parametrize("scale", SCALES[:5])
def test_every_progress_of_every_colour_is_on_the_right_cell(scale):
    for seat, progress in itertools.product(range(4), range(-1, 57)):
        pawns = tuple((progress, 56, 56, 56) if other == seat else None for other in range(4))
        name = (
            f"{'rbgy'[seat]}{progress - 50}" if progress > 50 else str((13 * seat + progress) % 52)
        )
        expected = [(1, 1), (1, 10), (10, 10), (10, 1)][seat] if progress == -1 else CELLS[name]
        assert find(Canvas(Scene(Rules(pawns=1), pawns), scale), f"{'RBGY'[seat]}1") == [expected]


@pytest.mark.parametrize("scale", SCALES)
def test_all_sixteen_pawns_on_one_square_are_read_there_without_colour(scale):
    position = at("red=8,8,8,8 blue=47,47,47,47 green=34,34,34,34 yellow=21,21,21,21")
    canvas = Canvas(Scene(Rules.preset("open"), position.pawns), scale, mono=True)
    for letter in "RBGY":
        (cell,) = find(canvas, f"{letter}⁴") + find(canvas, f"{letter}1234")
        assert math.dist(cell, CELLS["8"]) < 1.5
    styles = (segment.style for y in range(scale.rows) for segment in canvas.segments(y))
    assert not any(style.color or style.bgcolor for style in styles)


def test_small_stacks_stay_on_their_square():
    pawns = at("red=8,8,y,y blue=47,y,y,y green=0,0,0,y").pawns
    written = squares(Canvas(Scene(Rules.preset("open"), pawns), Scale(3, 2)))
    assert (written[CELLS["8"]], written[CELLS["26"]][1:]) == ("R²B", "G³")


def test_only_a_block_is_a_wall():
    pawns = at("red=4,4,53,53 green=y,y,y,y").pawns
    assert find(Canvas(Scene(Rules(), pawns), Scale(3, 2)), "▓") == [CELLS["4"]]
    assert not find(Canvas(Scene(Rules.preset("open"), pawns), Scale(3, 2)), "▓")


@pytest.mark.parametrize("scale", SCALES)
def test_every_safe_square_has_a_star_where_the_rules_use_them(scale):
    pawns = Rules().start().pawns
    stars = find(Canvas(Scene(STAR, pawns), scale), "★")
    assert sorted(stars) == sorted(CELLS[str(13 * seat + at)] for seat in range(4) for at in (0, 8))
    assert not find(Canvas(Scene(Rules(), pawns), scale), "★")


def test_a_column_can_be_counted_in_256_colours():
    canvas = Canvas(Scene(Rules(), Rules().start().pawns), Scale(3, 2))
    for letter in "rbgy":
        spots = [middle(canvas.scale, f"{letter}{step}") for step in range(1, 6)]
        glyphs = [canvas.glyphs[y][x + 1] for x, y in spots]
        grounds = [Color.parse(g.ground).downgrade(ColorSystem.EIGHT_BIT).number for g in glyphs]
        assert "".join(glyph.char for glyph in glyphs) == "54321"
        assert all(one != other for one, other in itertools.pairwise(grounds))


def test_the_last_move_leaves_a_trail():
    scene = Scene(Rules(), at("red=6,y,y,y green=y,y,y,y").pawns, trails=(Route(0, 0, 3, 6),))
    written = squares(Canvas(scene, Scale(3, 2)))
    assert [written[CELLS[name]].strip(" ▐") for name in "23456"] == ["", "→", "↗", "↑", "R1"]


@pytest.mark.parametrize("scale", SCALES)
def test_pawns_that_may_move_pulse_and_a_landing_hides_no_pawn(scale):
    scene = offering("red=3,20,y,y green=50,y,y,y", 4)
    calm, bright = Canvas(scene, scale), Canvas(scene, scale, pulse=True)
    assert squares(calm) == squares(bright)
    assert calm.glyphs != bright.glyphs
    assert (find(calm, "»1"), find(calm, "G1")) == ([CELLS["7"]], [CELLS["24"]])
    assert ("»" in squares(calm)[CELLS["24"]]) == (scale.width > 2)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(
    "position", ["y,y,8,y green=34,y,y,y", "y,y,8,8 green=y,y,y,y", "y,8,8,8 green=34,34,y,y"]
)
def test_a_pawn_on_offer_always_shows_its_number(scale, position):
    scene = offering(f"red={position}", 2, Rules.parse("open" if "34,34" in position else "star"))
    assert len(find(Canvas(scene, scale), f"R{scene.offers[0].pawn + 1}")) == 1


@pytest.mark.parametrize("scale", SCALES)
def test_a_click_means_every_pawn_that_its_square_shows(scale):
    for rules, seed in (("classic", 1), ("star,no_exact_home,teams", 2)):
        positions, dice = decisions(rules, seed=seed)
        for position, die in list(zip(positions, dice, strict=True))[::25]:
            scene = offering(str(position), die, Rules.parse(rules))
            canvas = Canvas(scene, scale)
            for offer, end in itertools.product(scene.offers, (0, -1)):
                x, rows = scale.box(cell := offer.cells[end])
                there = [o.pawn for o in scene.offers if cell in (o.cells[0], o.cells[-1])]
                assert canvas.meant_at(x, rows[0]) == there


def test_a_landing_that_the_cursor_hides_is_not_clicked():
    scale, position = Scale(3, 2), "red=1,4,20,y green=49,y,y,y"
    assert Canvas(offering(position, 3), scale).meant_at(*middle(scale, "4")) == [0, 1]
    assert Canvas(offering(position, 3, cursor=2), scale).meant_at(*middle(scale, "4")) == [1]


def test_a_warning_stands_on_the_square_that_it_is_about():
    scene = offering("red=4,y,y,y green=y,y,y,y", 3, dangers=frozenset({CELLS["4"], CELLS["7"]}))
    written = squares(Canvas(scene, Scale(3, 2)))
    assert {text for text in written.values() if "!" in text} == {"!R1", "»1!"}


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ("star", "6: R1 comes out|R1 captures B1|block is in the way|reaches a star|an exact 3"),
        ("no_blocks,entry=any,no_exact_home", "3: R1 comes out|B1!|captures B1 and B2|is home"),
        ("teams,pawns=1,entry=one_or_six", "1: R1 comes out|R1 captures B1|an exact 3"),
    ],
)
def test_the_rules_are_pictured_as_they_are_in_force(rules, told):
    rules = Rules.parse(rules)
    for example, text in zip(examples(rules), told.split("|"), strict=True):
        assert text in example.caption(rules)
        picture = example.picture(rules, mono=True).plain
        assert ("R1" in picture, "B" in picture) == (True, bool(example.blue))


def test_scales():
    rooms = ((40, 16), (50, 20), (80, 23), (80, 31), (200, 47))
    assert [Scale.fitting(*room) for room in rooms] == SCALES[:5]
