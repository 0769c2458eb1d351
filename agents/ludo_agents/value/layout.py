"""Where each item lies in a seat's row of features.

Stored weights depend on every item here. New items are appended under a new version, so that
older weights read a prefix.
"""

from ludo_env.engine.switches import HOUSE_BITS
from ludo_env.support.jit import shared

COUNTS = 0  # pawns at each progress, from the yard to home
ORDER = 58  # how many seats come before this one: one of four
NEIGHBOURS = 62  # which of the other three seats are empty
RULES = 65
SIXES = 69
RACE = 71  # share of the way done; root of the share left; the rear and the front pawn; none out
MOBILITY = 76  # faces that can be played; without leaving shelter; steps left for that; cover
HELD = 80  # pawns behind a block: within 6, within 12, anywhere; the yard shut; progress held
# Sums over the track pawns, each three times: plain, by progress, and by progress squared.
EXPOSED = 85
HIT_SOON = 88  # the chance to be captured before this seat rolls again
HIT_LATER = 91  # the same from those who roll after it, if it stays
CHASED = 94  # an exposed pawn's pursuers: 7-12 squares behind; 13-24; further
BESIEGED = 103  # a sheltered pawn's pursuers: 1-6 squares behind; 7-24
IN_BLOCK = 109
# Sums weighted by what the pawn at stake is worth.
RISK = 112  # the chance to be hit by each opponent
PREY = 115  # the chance to hit each opponent
STRIKE = 118  # the chance to hit before the victim can flee, weighted and plain
CHASING = 120  # exposed opponents 7-12 ahead; 13-24; further; sheltered ones 1-6 ahead; 7-24
HOLDING = 125  # opponents' pawns within 6 of this seat's blocks; further
SAFE = 127
RIVALS = 128  # for each opponent: whether it has a pawn in the yard; then its lead in the race
# By exact distance. These cut the loss against perfect play by half.
BEHIND = 134  # pursuers of exposed pawns, 1-24
BEHIND_SHELTERED = 158  # pursuers of sheltered pawns, 1-12
AHEAD = 170  # opponents that an exposed pawn may have to overtake, 1-12
WALL = 182  # free steps before a block, 0-5
WINDOW = 188  # near and far pursuers, by the track that is left for the chase
HOUSE = 192  # from version 2: the bits of the house rules
DETAILS = HOUSE + HOUSE_BITS  # from version 3
BLOCK_AT = DETAILS  # a block at each progress on the track
SAFE_AT = 259  # pawns on each of the eight safe squares
SPACING = 267  # own pawns 1-12 behind an exposed pawn; then behind a sheltered one
REFUGE = 291  # an exposed pawn's steps to shelter or company: 1-6; 7-12; more
PURSUED = 299  # pursuers of exposed pawns, 1-12, whatever the pawn is worth
AMBUSHED = 311  # pursuers of exposed pawns that wait in shelter, 1-12
WAITING = 323  # opponents 1-12 ahead of a sheltered pawn
PAST_YARD = 335  # exposed pawns 0-12 past the start of an occupied yard; by its pawns: 12; 30
SHARING = 350  # opponents on a pawn's own square: plain, by its worth, by theirs
# What the seat could do with its next roll: summed over the faces 1 to 5, then for a 6.
PROSPECTS, PROSPECT_ITEMS = 353, 14
WIDTHS = {1: HOUSE, 2: DETAILS, 3: PROSPECTS + 2 * PROSPECT_ITEMS}  # of a row, by version


@shared
def worth_of(progress: int) -> float:
    """Roughly what a pawn loses by a capture: its way, and the wait for a 6."""
    return (progress + 10) * (1 / 40)
