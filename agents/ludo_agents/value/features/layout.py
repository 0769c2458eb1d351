"""Where each item lies in a seat's row of features.

Stored weights depend on every item here. New items are appended under a new version, so that
older weights read a prefix.
"""

from ludo_env.engine.switches import HOUSE_BITS
from ludo_env.support.jit import jitable

COUNTS = 0  # pawns at each progress, from the yard to home
ORDER = 58  # how many seats come before this one: one of four
NEIGHBOURS = 62  # which of the other three seats are empty
RULES = 65
SIXES = 69
# The race: the share of the way that is done, the root of the share left, and two pawns' progress.
WAY_DONE, ROOT_LEFT, REAR, FRONT, NONE_OUT = range(71, 76)
# Faces that cannot be played; that only a sheltered pawn can; the others' free steps; pawns ahead.
CRAMPED, UNSHELTERING, SPARE_STEPS, COVER = range(76, 80)
HELD_6, HELD_12, HELD, YARD_SHUT, HELD_PROGRESS = range(80, 85)  # pawns so far behind a block
# Sums over the track pawns, each three times: plain, by progress, and by progress squared.
EXPOSED = 85
HIT_SOON = 88  # the chance to be captured before this seat rolls again
HIT_LATER = 91  # the same from those who roll after it, if it stays
CHASED_12, CHASED_24, CHASED_FAR = 94, 97, 100  # an exposed pawn's pursuers: 7-12, 13-24, further
BESIEGED_6, BESIEGED_24 = 103, 106  # a sheltered pawn's pursuers: 1-6 squares behind, and 7-24
IN_BLOCK = 109
# Sums weighted by what the pawn at stake is worth.
RISK = 112  # the chance to be hit by each opponent
PREY = 115  # the chance to hit each opponent
STRIKE, STRIKE_PLAIN = 118, 119  # the chance to hit before the victim can flee
CHASING_12, CHASING_24, CHASING_FAR = range(120, 123)  # exposed opponents so far ahead
BESIEGING_6, BESIEGING_24 = 123, 124  # sheltered ones
HOLDING_6, HOLDING_FAR = 125, 126  # opponents' pawns so far behind this seat's blocks
SAFE = 127
RIVAL_IN_YARD, RIVAL_LEAD = 128, 131  # for each opponent
# By exact distance. These cut the loss against perfect play by half.
BEHIND = 134  # pursuers of exposed pawns, 1-24
BEHIND_SHELTERED = 158  # pursuers of sheltered pawns, 1-12
AHEAD = 170  # opponents that an exposed pawn may have to overtake, 1-12
WALL = 182  # free steps before a block, 0-5
WINDOW_12, WINDOW_24 = 188, 190  # pursuers, by the track left for the chase: exposed, sheltered
HOUSE = 192  # from version 2: the bits of the house rules
DETAILS = HOUSE + HOUSE_BITS  # from version 3
BLOCK_AT = DETAILS  # a block at each progress on the track
SAFE_AT = 259  # pawns on each of the eight safe squares
SPACING = 267  # own pawns 1-12 behind an exposed pawn; then behind a sheltered one
REFUGE = 291  # an exposed pawn's steps to shelter or company: 1-6; 7-12; more
PURSUED = 299  # pursuers of exposed pawns, 1-12, whatever the pawn is worth
AMBUSHED = 311  # pursuers of exposed pawns that wait in shelter, 1-12
WAITING = 323  # opponents 1-12 ahead of a sheltered pawn
PAST_YARD = 335  # exposed pawns 0-12 past the start of an occupied yard
YARD_12, YARD_30 = 348, 349  # the same so far past it, by the pawns in that yard
SHARING, SHARING_OWN, SHARING_THEIRS = range(350, 353)  # opponents on its square; by their worths
# What the seat could do with its next roll: summed over the faces 1 to 5, then for a 6.
PROSPECTS, PROSPECT_ITEMS = 353, 14
STUCK, STEPS_LOST, CAPTURES, BOOTY, GAIN, LOSS, RELIEF, BURDEN = range(8)  # from the start of each
BARED, SHELTERED, BREAKS_BLOCK, COLUMN_ONLY, COMES_HOME, LEAVES_TRACK = range(8, PROSPECT_ITEMS)
WIDTHS = {1: HOUSE, 2: DETAILS, 3: PROSPECTS + 2 * PROSPECT_ITEMS}  # of a row, by version


@jitable
def worth_of(progress: int) -> float:
    """Roughly what a pawn loses by a capture: its way, and the wait for a 6."""
    return (progress + 10) * (1 / 40)
