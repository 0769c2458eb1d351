"""Where each item lies in a seat's row of features.

Stored weights depend on every item here. New items are appended under a new version, so that
older weights read a prefix. A name is the first of its items; they reach up to the next name.

A pawn on the track is *sheltered* on a safe square or in a block, and otherwise *exposed*. Its
*pursuers* are the opponents' pawns that could still come to its square. The factors with which
items are written only bring them near to 1.
"""

from ludo_env.engine.switches import HOUSE_BITS
from ludo_env.support.jit import jitable

COUNTS = 0  # pawns at each progress, from the yard to home
ORDER = 58  # how many seats come before this one: one of four
NEIGHBOURS = 62  # which of the other three seats are empty
RULES = 65  # blocks, safe squares and the two bonuses
SIXES = 69  # one, or two; only in the row of the seat to roll

# The race.
WAY_DONE = 71  # the share of all four pawns' way
ROOT_LEFT = 72  # the root of the share that is left
REAR = 73  # the least progress of a pawn that is not home
FRONT = 74  # and the most
NONE_OUT = 75  # whether all of those are in the yard

# Freedom to move.
CRAMPED = 76  # faces that no pawn outside the yard can play
UNSHELTERING = 77  # faces that none can play without leaving shelter
SPARE_STEPS = 78  # the free steps of those outside shelter
COVER = 79  # at how many distances, 1-6, one of the seat's pawns follows another
HELD_6 = 80  # faces that opponents' blocks take from the pawns
HELD_12 = 81  # pawns at most 12 behind such a block
HELD = 82  # at any distance
YARD_SHUT = 83  # pawns that a block keeps in the yard
HELD_PROGRESS = 84  # the progress of those of HELD_12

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
STRIKE = 118  # the chance to hit before the victim can flee
STRIKE_PLAIN = 119  # the same, whatever the victim is worth
CHASING_12, CHASING_24, CHASING_FAR = range(120, 123)  # exposed opponents: as CHASED, but ahead
BESIEGING_6, BESIEGING_24 = 123, 124  # sheltered ones: as BESIEGED
HOLDING_6, HOLDING_FAR = 125, 126  # pursuers of this seat's blocks, by their number alone
SAFE = 127  # pawns that are sheltered without being in a block

# For each of the other three seats.
RIVAL_IN_YARD = 128  # whether it has a pawn there
RIVAL_LEAD = 131  # its total progress less this seat's

# By exact distance. These cut the loss against perfect play by half.
BEHIND = 134  # pursuers of exposed pawns, 1-24
BEHIND_SHELTERED = 158  # pursuers of sheltered pawns, 1-12
AHEAD = 170  # opponents that an exposed pawn may have to overtake, 1-12
WALL = 182  # free steps before a block, 0-5
# Pursuers, by the track that is left for the chase: of exposed pawns, then of sheltered ones.
WINDOW_12, WINDOW_24 = 188, 190  # 1-12 squares behind, and 13-24

# From version 2.
HOUSE = 192  # the bits of the house rules

# From version 3.
DETAILS = HOUSE + HOUSE_BITS
BLOCK_AT = DETAILS  # a block at each progress on the track
SAFE_AT = 259  # pawns on each of the eight safe squares
SPACING = 267  # the seat's pawns 1-12 behind an exposed one of its own; then a sheltered one
REFUGE = 291  # an exposed pawn's steps to shelter, company or its column: 1-6; 7-12; more
PURSUED = 299  # pursuers of exposed pawns, 1-12, whatever the pawn is worth
AMBUSHED = 311  # pursuers of exposed pawns that wait in shelter, 1-12
WAITING = 323  # opponents 1-12 ahead of a sheltered pawn
PAST_YARD = 335  # exposed pawns 0-12 past the start of an occupied yard
YARD_12, YARD_30 = 348, 349  # the same, 0-12 and 13-30 past it, by the pawns in that yard
SHARING = 350  # opponents that share a square with a pawn
SHARING_WORTH = 351  # by what that pawn is worth
SHARING_THEIR_WORTH = 352  # by what theirs is

# What the seat could do with its next roll: summed over the faces 1 to 5, then for a 6.
PROSPECTS = 353
PROSPECT_ITEMS = 14
# These count from the start of each half. Each is of the move that is best in that respect.
STUCK = 0  # there is no move
STEPS_LOST = 1  # the same, by the face
CAPTURES = 2
BOOTY = 3  # what the captured pawn is worth
GAIN, LOSS = 4, 5  # booty and the risk that is shed, where their sum is above zero, and below
RELIEF, BURDEN = 6, 7  # the same of the risk alone
BARED = 8  # the worth that has to lose its shelter
SHELTERED = 9  # the worth that can reach shelter
BREAKS_BLOCK = 10  # every move does
COLUMN_ONLY = 11  # only pawns in the column can move
COMES_HOME = 12
LEAVES_TRACK = 13

WIDTHS = {1: HOUSE, 2: DETAILS, 3: PROSPECTS + 2 * PROSPECT_ITEMS}  # of a row, by version

WAIT_STEPS = 10  # the wait for a 6 in the yard is as bad as losing so many steps
STEP_WORTH = 1 / 40


@jitable
def worth_of(progress: int) -> float:
    """Roughly what a pawn loses by a capture: its way, and the wait for a 6."""
    return (progress + WAIT_STEPS) * STEP_WORTH
