"""The terminal's colours, by seat."""

PAWN = ("#d81e2c", "#1565d8", "#0c8a43", "#ffc400")
PAWN_INK = ("#ffffff", "#ffffff", "#ffffff", "#201800")
YARD = ("#b5383c", "#2d62ad", "#2a8551", "#d29d1f")
PALE = (
    ("#f6bdb9", "#efaaa6"),
    ("#bcd6f6", "#a6c7f0"),
    ("#b7e3c6", "#a0d8b4"),
    ("#fbe7a8", "#f6db88"),
)
BRIGHT = ("#ff6b6b", "#62a8ff", "#4cd08a", "#ffd24a")  # for text on a dark ground
PAPER = ("#fdfaf2", "#e6e0d1")  # squares alternate, so that they can be counted
INK = "#6b6558"
DARK = "#1b1d27"
