"""The terminal's colours. Those that come in fours are by seat."""

PAWN = ("#d81e2c", "#1565d8", "#0c8a43", "#ffc400")
PAWN_INK = ("#ffffff", "#ffffff", "#ffffff", "#201800")
YARD = ("#bb2c2e", "#2d62ad", "#2a8551", "#d29d1f")
PALE = (  # among the 256 colours, so that the two shades stay apart there
    ("#ffd7d7", "#ffafaf"),
    ("#afd7ff", "#87afff"),
    ("#afffd7", "#87d7af"),
    ("#ffffaf", "#ffd787"),
)
DEEP = ("#af0000", "#0037af", "#005f00", "#875f00")  # for marks on a light ground
BRIGHT = ("#ff6b6b", "#62a8ff", "#4cd08a", "#ffd24a")  # for text on a dark ground
PAPER = ("#fdfaf2", "#e6e0d1")  # squares alternate, so that they can be counted
INK = "#6b6558"
DARK = "#1b1c20"
WHITE = "#ffffff"
GOLD = "#ffd24a"
