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

CELL = 32  # pixels
MARGIN = 16
PIXELS = SIDE * CELL + 2 * MARGIN
FINE = 4  # Pillow does not smooth edges, so everything is drawn this much larger and scaled down

# By seat.
PAINT = ("#d93a3f", "#2f74d0", "#2a9d5c", "#f0b429")
DARK = ("#8a1c22", "#17427f", "#135c34", "#8a6206")
PALE = ("#f5c4c2", "#c2d9f5", "#bfe5cd", "#fbe8b4")

PAPER = "#fdfaf2"
LINE = "#b9b2a3"
FRAME = "#2b2d3a"
TRANSPARENT = "00"  # the alpha that follows a colour

# The caption, by the number of the first pawn.
NUMBERING = ("Pawns are numbered 0-3, as in Python", "Pawns 1-4 are numbered 0-3 in Python")
BOARDS_IN_A_ROW = 3
LAST_FRAME_MILLISECONDS = 3000

Point = tuple[float, float]  # x and y; in cells from the board's top left, unless said otherwise
MIDDLE = (SIDE / 2, SIDE / 2)


def _centre(cell: Cell) -> Point:
    return cell[1] + 0.5, cell[0] + 0.5


def _yard_centre(seat: int) -> Point:
    row, col = cell_of(seat, 0, YARD)
    return col + 2, row + 2


def _spot(seat: int, pawn: int) -> Point:
    """Where a pawn waits in its yard."""
    x, y = _yard_centre(seat)
    return x + (pawn % 2 - 0.5) * 1.8, y + (pawn // 2 - 0.5) * 1.8


def _fine(point: Point) -> Point:
    """In the pixels of the enlarged picture."""
    return (MARGIN + point[0] * CELL) * FINE, (MARGIN + point[1] * CELL) * FINE


def _pixel(point: Point) -> Point:
    """In the pixels of the finished picture."""
    x, y = _fine(point)
    return x / FINE, y / FINE


def _box(centre: Point, radius: float) -> list[Point]:
    """Two opposite corners of a square, in fine pixels."""
    x, y = centre
    return [_fine((x - radius, y - radius)), _fine((x + radius, y + radius))]


def _ring(centre: Point, radii: Iterable[float], step: float, start: float) -> list[Point]:
    """A point for each radius. `start` and `step` are in turns, clockwise from the right."""
    x, y = centre
    points = []
    for index, radius in enumerate(radii):
        angle = math.tau * (start + index * step)
        points.append((x + radius * math.cos(angle), y + radius * math.sin(angle)))
    return points


def _draw_cells(pen: ImageDraw.ImageDraw, stars: bool) -> None:
    for cell, (kind, seat) in GROUND.items():
        centre = _centre(cell)
        fill = {"start": PAINT[seat], "column": PALE[seat]}.get(kind, PAPER)
        pen.rectangle(_box(centre, 0.5), fill, outline=LINE, width=FINE // 2)
        if kind == "star" and stars:
            star = _ring(centre, (0.38, 0.16) * 5, step=0.1, start=-0.25)
            pen.polygon([*map(_fine, star)], LINE)
        elif kind == "start":
            arrow = _ring(centre, (0.28,) * 3, step=1 / 3, start=seat / 4)
            pen.polygon([*map(_fine, arrow)], PAPER)


def _draw_yard(pen: ImageDraw.ImageDraw, seat: int) -> None:
    centre = _yard_centre(seat)
    pen.rectangle(_box(centre, 3), PAINT[seat])
    pen.rounded_rectangle(_box(centre, 2.1), radius=CELL * FINE // 2, fill=PAPER)
    for pawn in range(4):
        pen.ellipse(_box(_spot(seat, pawn), 0.66), PALE[seat])


def _draw_home(pen: ImageDraw.ImageDraw, seat: int) -> None:
    """A triangle: the seat's quarter of the 3 x 3 cells in the middle."""
    corners = _ring(MIDDLE, (1.5 * math.sqrt(2),) * 2, step=0.25, start=0.375 + seat / 4)
    pen.polygon([*map(_fine, [MIDDLE, *corners])], PAINT[seat], outline=PAPER, width=FINE)


@functools.cache
def _empty_board(stars: bool, first: int) -> Image.Image:
    image = Image.new("RGB", (PIXELS * FINE, PIXELS * FINE), FRAME)
    pen = ImageDraw.Draw(image)
    _draw_cells(pen, stars)
    for seat in range(4):
        _draw_yard(pen, seat)
        _draw_home(pen, seat)
    caption = _fine((SIDE / 2, SIDE + MARGIN / CELL / 2))
    pen.text(caption, NUMBERING[first], PAPER, ImageFont.load_default(12 * FINE), anchor="mm")
    return image.reduce(FINE)


@functools.cache
def _pawn(seat: int, number: int, pixels: int) -> Image.Image:
    side = pixels * FINE
    image = Image.new("RGBA", (side, side), DARK[seat] + TRANSPARENT)
    pen = ImageDraw.Draw(image)
    for inset, fill in ((0, DARK[seat]), (0.05, PAPER), (0.13, PAINT[seat])):
        pen.ellipse((side * inset, side * inset, side * (1 - inset), side * (1 - inset)), fill)
    ink = FRAME if COLORS[seat] == "yellow" else PAPER
    font = ImageFont.load_default(side * 0.55)
    pen.text((side / 2, side / 2), str(number), ink, font, anchor="mm", stroke_width=side // 50)
    return image.reduce(FINE)


@functools.cache
def _die(face: int | None) -> Image.Image:
    """The die, or a blank one to show who is to roll."""
    side = 24 * FINE
    image = Image.new("RGBA", (side, side), FRAME + TRANSPARENT)
    pen = ImageDraw.Draw(image)
    box = (0, 0, side - 1, side - 1)
    pen.rounded_rectangle(box, radius=side // 5, fill="white", outline=FRAME, width=FINE)
    radius = side / 11
    for pip in PIPS[face or 0]:
        row, col = divmod(pip, 3)
        x, y = side * (0.27 + 0.23 * col), side * (0.27 + 0.23 * row)
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), FRAME)
    return image.reduce(FINE)


def _paste(image: Image.Image, sprite: Image.Image, centre: Point) -> None:
    x, y = _pixel(centre)
    corner = round(x - sprite.width / 2), round(y - sprite.height / 2)
    image.paste(sprite, corner, mask=sprite)


def _write(image: Image.Image, text: str, pixel: Point, ink: str, size: int) -> None:
    """Centred on a pixel."""
    ImageDraw.Draw(image).text(pixel, text, ink, ImageFont.load_default(size), anchor="mm")


def _arranged(cell: Cell, pawns: list[tuple[int, int]]) -> tuple[list[Point], int]:
    """Where each (seat, pawn) of one cell is drawn, and how many pixels wide they are."""
    if GROUND[cell].kind == "nest":
        return [_spot(*pawns[0])], CELL + 2
    if len(pawns) == 1:
        return [_centre(cell)], CELL - 2
    points = _ring(_centre(cell), [0.3] * len(pawns), step=1 / len(pawns), start=-0.375)
    return points, 21 if len(pawns) == 2 else 17


def _label_yards(image: Image.Image, position: Position) -> None:
    for seat in position.winners:
        text = f"{COLORS[seat].title()} wins"
        _write(image, text, _pixel(_yard_centre(seat)), DARK[seat], size=24)
    for seat in position.seats:
        if (partner := position.partner(seat)) is not None:
            x, y = _pixel(_yard_centre(seat))
            _write(image, f"with {COLORS[partner]}", (x, y + 2.55 * CELL), PAPER, size=16)


def draw(position: Position, rules: Rules | None, die: int | None, first: int = 1) -> Image.Image:
    """A position, with the die in the mover's yard, and the pawns numbered from `first`."""
    stars = rules is None or rules.safe_squares
    image = _empty_board(stars, first).copy()
    for cell, pawns in occupants(position.pawns, rules.pawns if rules else 4).items():
        points, pixels = _arranged(cell, pawns)
        for (seat, pawn), point in zip(pawns, points, strict=True):
            _paste(image, _pawn(seat, first + pawn, pixels), point)
    if position.winner is None:
        _paste(image, _die(die), _yard_centre(position.turn))
    _label_yards(image, position)
    return image


def png(boards: Sequence[Image.Image], titles: Sequence[str] = ()) -> bytes:
    """Some boards in rows, each with any title above it."""
    rows = math.ceil(len(boards) / BOARDS_IN_A_ROW)
    columns = min(len(boards), BOARDS_IN_A_ROW)
    sheet = Image.new("RGB", (columns * PIXELS, rows * PIXELS), FRAME)
    for index, board in enumerate(boards):
        row, column = divmod(index, BOARDS_IN_A_ROW)
        left, top = column * PIXELS, row * PIXELS
        sheet.paste(board, (left, top))
        if titles:
            _write(sheet, titles[index], (left + PIXELS / 2, top + MARGIN / 2), PAPER, size=12)
    buffer = io.BytesIO()
    sheet.save(buffer, "PNG")
    return buffer.getvalue()


def gif(frames: Iterable[Image.Image], milliseconds: int) -> bytes:
    first, *rest = frames
    first = first.quantize(dither=Image.Dither.NONE)
    # All take the first frame's palette, or the board would flicker.
    rest = [frame.quantize(palette=first, dither=Image.Dither.NONE) for frame in rest]
    buffer = io.BytesIO()
    durations = [milliseconds] * len(rest) + [LAST_FRAME_MILLISECONDS]
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return buffer.getvalue()
