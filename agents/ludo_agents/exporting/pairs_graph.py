"""The network of pairs as a graph, from pawns to chances, for one rule set.

It follows `Part.logits` and `write_chances`. The logits are the same integers as ours.
Where four numbers are *in order*, they are in the order of play: the seat to roll comes first.
In a shape, "rows" are positions. A *part* is one of several networks, each for some seatings.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ludo_agents.exporting.graph import Graph, Value
from ludo_agents.value.evaluator import MAX_EDGE
from ludo_agents.value.pairs import layout
from ludo_agents.value.pairs.layout import PLACES
from ludo_agents.value.pairs.network import PairNetwork, Part
from ludo_agents.value.parts import part_of
from ludo_env.engine.board import HOME, YARD
from ludo_env.engine.rules import Rules, opening
from ludo_env.support.jit import Array

FOUR = np.arange(4, dtype=np.int64)
ORDER_OF_PAWN = np.repeat(FOUR, 4)  # (16,): its seat's place in the order of play
OPPOSITE = FOUR ^ 2
MOVERS_STANCES = [0, 4, 5]  # by the count of sixes; 1 to 3 are those of the other seats
NO_PART = -1
EMPTY_SEAT = np.float32(-1e9)  # a logit whose softmax is exactly zero


class Board(NamedTuple):
    """The inputs, as the seat to roll sees them."""

    places: Value  # (rows, 4, 4), in order: progress plus 1
    sixes: Value  # (rows, 1)
    seated: Value  # (rows, 4), bool, in order
    has_won: Value  # (rows, 4), bool, in order
    is_valid: Value  # (rows, 1), bool: whether every input lay within its bounds


def _within(graph: Graph, values: Value, low: int, high: int) -> tuple[Value, Value]:
    """For (rows, n): the values cut to their bounds, and (rows, 1) whether none had to be."""
    cut = graph("Min", graph("Max", values, low), high)
    outside = graph.count(graph("Not", graph("Equal", cut, values)), axis=1)
    return cut, graph("Equal", outside, 0)


def _board(graph: Graph, pawns: Value, turn: Value, sixes: Value, teams: bool) -> Board:
    """`turn` and `sixes` are (rows, 1)."""
    progress, pawns_are_valid = _within(graph, graph("Flatten", pawns), YARD, HOME)
    sixes, sixes_are_valid = _within(graph, sixes, 0, 2)
    _, turn_is_valid = _within(graph, turn, 0, 3)
    is_valid = graph("And", pawns_are_valid, graph("And", turn_is_valid, sixes_are_valid))

    from_the_movers_first = graph("Add", graph("Mul", turn, 4), np.arange(16, dtype=np.int64))
    progress = graph("GatherElements", progress, graph("Mod", from_the_movers_first, 16), axis=1)
    progress = graph("Reshape", progress, [0, 4, 4])
    pawns_home = graph("Flatten", graph.count(graph("Equal", progress, HOME), axis=2))
    is_home = graph("Equal", pawns_home, 4)
    if teams:
        seated = graph("GreaterOrEqual", pawns_home, 0)  # all four
        has_won = graph("And", is_home, graph("Gather", is_home, OPPOSITE, axis=1))
    else:
        # An empty seat's pawns lie at home. So do a winner's, but the turn stays with a winner.
        is_mover = FOUR == 0
        seated = graph("Or", graph("Not", is_home), is_mover)
        has_won = graph("And", is_home, is_mover)
    return Board(graph("Add", progress, 1), sixes, seated, has_won, is_valid)


def _parts_by_seating(network: PairNetwork, rules: Rules, players: Sequence[int]) -> Array:
    """(16,), by a bit for each seat in use: the number of the part that judges, or `NO_PART`."""
    parts = np.full(16, NO_PART, np.int64)
    for bits in range(16):
        seats = [seat for seat in range(4) if bits >> seat & 1]
        if len(seats) in players:
            parts[bits] = part_of(opening(rules, seats), network.routes)
    return parts


def _table_entries(graph: Graph, board: Board) -> list[tuple[Value, Value | None]]:
    """The entries of the table that each of the 16 pawns adds up, as (rows, 16) indices.

    As in `layout`, one is for its *stance*: its seat's place in the order of play, or for the mover
    the sixes just rolled. One more is for each pawn, with (rows, 1) whether that is seated.
    """
    places = graph("Flatten", board.places)
    stance_after_sixes = graph("Gather", MOVERS_STANCES, board.sixes)
    stances = graph("Where", ORDER_OF_PAWN == 0, stance_after_sixes, ORDER_OF_PAWN)
    stance_entries = graph(
        "Add", graph("Add", graph("Mul", stances, PLACES), places), layout.STANCES
    )
    listed: list[tuple[Value, Value | None]] = [(stance_entries, None)]

    by_own_place = graph("Mul", places, layout.pair_row(0, 1, 0))
    for other, order in enumerate(ORDER_OF_PAWN.tolist()):
        by_gap = layout.pair_row(1, 0, 0) * ((order - ORDER_OF_PAWN) % 4)
        others_place = graph("Gather", places, [other], axis=1)
        entries = graph("Add", graph("Add", by_own_place, by_gap), others_place)
        listed.append((entries, graph("Gather", board.seated, [order], axis=1)))
    return listed


def _pooled(graph: Graph, board: Board, parts: list[Part], part: Value, rules: Rules) -> Value:
    """(rows, 4 * width), int32: each seat's sum of its pawns' positive sums.

    `part` is (rows, 1): the index in `parts` of the one that judges.
    """
    tables = graph.constant(np.concatenate([each.table for each in parts]))
    first_entry = graph("Mul", part, len(parts[0].table))

    rules_bits = layout.rules_read(opening(rules, 4))
    rules_entries = [layout.RULES + bit for bit in range(layout.RULE_BITS) if rules_bits >> bit & 1]
    for_the_rules = np.stack(
        [each.table[rules_entries].sum(axis=0, dtype=np.int32) for each in parts]
    )
    sums = graph("Gather", for_the_rules, part)  # (rows, 1, width), and from here (rows, 16, width)
    for entries, is_seated in _table_entries(graph, board):
        if is_seated is not None:
            entries = graph("Where", is_seated, entries, layout.ROWS)  # which is all zeros
        found = graph("Gather", tables, graph("Add", entries, first_entry))
        sums = graph("Add", sums, graph.cast(found, np.int32))

    width = parts[0].table.shape[1]
    by_pawn = graph("Reshape", graph("Max", sums, np.int32(0)), [0, 4, 4, width])
    by_seat = graph("ReduceSum", by_pawn, [2], keepdims=0)
    is_in_use = graph("Unsqueeze", graph.cast(board.seated, np.int32), [2])
    return graph("Flatten", graph("Mul", by_seat, is_in_use))


def _logits(graph: Graph, pooled: Value, part: Part) -> Value:
    """(rows, 4), float32, in order."""
    values = pooled
    for depth, (weight, bias) in enumerate(part.common, start=1):
        sums = graph("Add", graph("MatMul", values, graph.cast(weight, np.int32)), bias)
        if depth < len(part.common):
            shifted = graph("Div", graph("Max", sums, np.int32(0)), np.int32(1 << layout.SHIFT))
            values = graph("Min", shifted, np.int32(layout.MAX_OUTPUT))
    return graph("Div", graph.cast(sums, np.float32), np.float32(layout.SUM_ONE))


def _chances(graph: Graph, board: Board, logits: Value, teams: bool, best_response: bool) -> Value:
    """(rows, 4), in order."""
    by_side = logits
    if teams:
        by_side = graph("Mean", logits, graph("Gather", logits, OPPOSITE, axis=1))
    chances = graph("Softmax", graph("Where", board.seated, by_side, EMPTY_SEAT), axis=1)
    if teams:
        chances = graph("Add", chances, graph("Gather", chances, OPPOSITE, axis=1))
    if best_response:  # trained so that its logits' sum says how much better it plays, in log-odds
        edge = graph("ReduceSum", logits, [1])
        odds = graph("Exp", graph("Clip", edge, np.float32(-MAX_EDGE), np.float32(MAX_EDGE)))
        raised = graph("Mul", chances, odds)
        others = graph("Relu", graph("Sub", np.float32(1), chances))
        chances = graph("Div", raised, graph("Add", raised, others))
    is_over = graph("Greater", graph.count(board.has_won, axis=1), 0)
    return graph("Where", is_over, graph.cast(board.has_won, np.float32), chances)


def onnx_file(
    network: PairNetwork, rules: Rules, players: Sequence[int], metadata: dict[str, str]
) -> bytes:
    """For games of any of these numbers of players. It holds only the parts that those need."""
    graph = Graph()
    pawns = graph.input("pawns", 4, 4)
    turn = graph("Unsqueeze", graph.input("turn"), [1])
    sixes = graph("Unsqueeze", graph.input("sixes"), [1])
    board = _board(graph, pawns, turn, sixes, rules.teams)

    # A part goes by how many play and who are neighbours, so the order of play serves as the seats.
    by_seating = _parts_by_seating(network, rules, players)
    needed = np.unique(by_seating[by_seating != NO_PART])
    parts = [network.parts[number] for number in needed]
    seating = graph("ReduceSum", graph("Mul", graph.cast(board.seated, np.int64), 1 << FOUR), [1])
    part = graph("Gather", needed.searchsorted(by_seating).astype(np.int64), seating)
    has_a_part = graph("Gather", by_seating != NO_PART, seating)

    pooled = _pooled(graph, board, parts, part, rules)
    logits = _logits(graph, pooled, parts[0])
    for index in range(1, len(parts)):
        its_logits = _logits(graph, pooled, parts[index])
        logits = graph("Where", graph("Equal", part, index), its_logits, logits)

    in_order = _chances(graph, board, logits, rules.teams, network.best_response)
    by_seat = graph("GatherElements", in_order, graph("Mod", graph("Sub", FOUR, turn), 4), axis=1)
    chances = graph("Where", graph("And", board.is_valid, has_a_part), by_seat, np.float32(np.nan))
    return graph.model(chances, "chances", 4, metadata)
