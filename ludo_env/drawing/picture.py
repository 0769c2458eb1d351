"""The board as a picture, drawn with Pillow and without a display."""

import functools
import io
import math
from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw, ImageFont

from ludo_env.drawing.grid import GROUND, PIPS, SIDE, Cell, cell_of, occupants
from ludo_env.engine.board import COLORS, YARD
from ludo_env.engine.position import Position
from ludo_env.engine.rules import Rules

CELL, MARGIN = 32, 16
PIXELS = SIDE * CELL + 2 * MARGIN
FINE = 4  # Pillow does not smooth edges, so everything is drawn this much larger and scaled down

PAINT = ("#d93a3f", "#2f74d0", "#2a9d5c", "#f0b429")
DARK = ("#8a1c22", "#17427f", "#135c34", "#8a6206")
PALE = ("#f5c4c2", "#c2d9f5", "#bfe5cd", "#fbe8b4")
PAPER, LINE, FRAME = "#fdfaf2", "#b9b2a3", "#2b2d3a"
NUMBERING = ("Pawns are numbered 0-3, as in Python", "Pawns 1-4 are numbered 0-3 in Python")
IN_A_ROW = 3  # boards

Point = tuple[float, float]


def _centre(cell: Cell) -> Point:
    return cell[1] + 0.5, cell[0] + 0.5


def _yard_centre(seat: int) -> Point:
    row, col = cell_of(seat, 0, YARD)
    return col + 2, row + 2


def _spot(seat: int, pawn: int) -> Point:
    x, y = _yard_centre(seat)
    return x + (pawn % 2 - 0.5) * 1.8, y + (pawn // 2 - 0.5) * 1.8


def _fine(point: Point) -> Point:
    return (MARGIN + point[0] * CELL) * FINE, (MARGIN + point[1] * CELL) * FINE


def _box(centre: Point, radius: float) -> list[Point]:
    x, y = centre
    return [_fine((x - radius, y - radius)), _fine((x + radius, y + radius))]


def _ring(centre: Point, radii: Iterable[float], step: float, start: float) -> list[Point]:
    """Points around a centre, at angles given in turns."""
    angles = ((radius, math.tau * (start + index * step)) for index, radius in enumerate(radii))
    return [
        (centre[0] + r * math.cos(angle), centre[1] + r * math.sin(angle)) for r, angle in angles
    ]


@functools.cache
def _board(stars: bool, first: int) -> Image.Image:
    image = Image.new("RGB", (PIXELS * FINE, PIXELS * FINE), FRAME)
    pen = ImageDraw.Draw(image)
    for cell, (kind, seat) in GROUND.items():
        fill = {"start": PAINT[seat], "column": PALE[seat]}.get(kind, PAPER)
        pen.rectangle(_box(_centre(cell), 0.5), fill, LINE, FINE // 2)
        if kind == "star" and stars:
            pen.polygon([*map(_fine, _ring(_centre(cell), (0.38, 0.16) * 5, 0.1, -0.25))], LINE)
        elif kind == "start":
            pen.polygon([*map(_fine, _ring(_centre(cell), (0.28,) * 3, 1 / 3, seat / 4))], PAPER)
    for seat in range(4):
        pen.rectangle(_box(_yard_centre(seat), 3), PAINT[seat])
        pen.rounded_rectangle(_box(_yard_centre(seat), 2.1), CELL * FINE // 2, PAPER)
        for pawn in range(4):
            pen.ellipse(_box(_spot(seat, pawn), 0.66), PALE[seat])
        corners = _ring((7.5, 7.5), (1.5 * math.sqrt(2),) * 2, 0.25, 0.375 + seat / 4)
        pen.polygon([*map(_fine, [(7.5, 7.5), *corners])], PAINT[seat], PAPER, FINE)
    caption = _fine((SIDE / 2, SIDE + MARGIN / CELL / 2))
    pen.text(caption, NUMBERING[first], PAPER, ImageFont.load_default(12 * FINE), "mm")
    return image.reduce(FINE)


@functools.cache
def _pawn(seat: int, number: int, pixels: int) -> Image.Image:
    side = pixels * FINE
    image = Image.new("RGBA", (side, side), DARK[seat] + "00")
    pen = ImageDraw.Draw(image)
    for inset, fill in ((0, DARK[seat]), (0.05, PAPER), (0.13, PAINT[seat])):
        pen.ellipse((side * inset, side * inset, side * (1 - inset), side * (1 - inset)), fill)
    ink, font = FRAME if seat == 3 else PAPER, ImageFont.load_default(side * 0.55)
    pen.text((side / 2, side / 2), str(number), ink, font, "mm", stroke_width=side // 50)
    return image.reduce(FINE)


@functools.cache
def _die(face: int | None) -> Image.Image:
    """The die, or a blank one to show who is to roll."""
    side = 24 * FINE
    image = Image.new("RGBA", (side, side), FRAME + "00")
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, side - 1, side - 1), side // 5, "white", FRAME, FINE)
    for pip in PIPS[face or 0]:
        x, y = (side * (0.27 + 0.23 * place) for place in (pip % 3, pip // 3))
        pen.ellipse((x - side / 11, y - side / 11, x + side / 11, y + side / 11), FRAME)
    return image.reduce(FINE)


def _paste(image: Image.Image, sprite: Image.Image, centre: Point) -> None:
    x, y = (round(value / FINE - sprite.width / 2) for value in _fine(centre))
    image.paste(sprite, (x, y), sprite)


def draw(position: Position, rules: Rules | None, die: int | None, first: int = 1) -> Image.Image:
    """A position, with the die in the mover's yard, and the pawns numbered from `first`."""
    image = _board(rules is None or rules.safe_squares, first).copy()
    for cell, pawns in occupants(position.pawns, rules.pawns if rules else 4).items():
        if GROUND[cell].kind == "nest":
            points, pixels = [_spot(*pawns[0])], CELL + 2
        elif len(pawns) == 1:
            points, pixels = [_centre(cell)], CELL - 2
        else:
            points = _ring(_centre(cell), [0.3] * len(pawns), 1 / len(pawns), -0.375)
            pixels = 21 if len(pawns) == 2 else 17
        for (seat, pawn), point in zip(pawns, points, strict=True):
            _paste(image, _pawn(seat, first + pawn, pixels), point)
    if position.winner is None:
        _paste(image, _die(die), _yard_centre(position.turn))
    for seat in position.winners:
        x, y = (value / FINE for value in _fine(_yard_centre(seat)))
        text, font = f"{COLORS[seat].title()} wins", ImageFont.load_default(24)
        ImageDraw.Draw(image).text((x, y), text, DARK[seat], font, "mm")
    for seat in position.seats:
        if (partner := position.partner(seat)) is None:
            break
        x, y = (value / FINE for value in _fine(_yard_centre(seat)))
        text, font = f"with {COLORS[partner]}", ImageFont.load_default(16)
        ImageDraw.Draw(image).text((x, y + 2.55 * CELL), text, PAPER, font, "mm")
    return image


def png(boards: Sequence[Image.Image], titles: Sequence[str] = ()) -> bytes:
    """Some boards in rows, each with any title above it."""
    rows, columns = math.ceil(len(boards) / IN_A_ROW), min(len(boards), IN_A_ROW)
    sheet = Image.new("RGB", (columns * PIXELS, rows * PIXELS), FRAME)
    for index, board in enumerate(boards):
        top, left = (PIXELS * place for place in divmod(index, IN_A_ROW))
        sheet.paste(board, (left, top))
        if titles:
            place, font = (left + PIXELS / 2, top + MARGIN / 2), ImageFont.load_default(12)
            ImageDraw.Draw(sheet).text(place, titles[index], PAPER, font, "mm")
    sheet.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def gif(frames: Iterable[Image.Image], milliseconds: int) -> bytes:
    first, *rest = frames
    palette = first.quantize(dither=Image.Dither.NONE)  # one for all, or the board would flicker
    rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in rest]
    buffer = io.BytesIO()
    durations = [milliseconds] * len(rest) + [3000]
    palette.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return buffer.getvalue()
