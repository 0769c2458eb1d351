"""The lines that a program reads and writes. `docs/programs.md` describes them for its author."""

import functools
import json
from typing import Any, NamedTuple

from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.engine import core
from ludo_env.engine.position import position_text
from ludo_env.engine.rules import Rules, check_die, rules_of
from ludo_env.engine.switches import TEAMS
from ludo_env.errors import LudoError
from ludo_env.support.bits import members
from ludo_env.support.checks import integer

VERSION = 1
MAX_LINE = 1 << 16  # bytes
NUMBER_LIMIT = 2**31  # ids, games and seeds stay below this, and so fit any language's integers
_LEGAL = [members(mask) for mask in range(16)]


class Answer(NamedTuple):
    id: int | None  # of the question, if the line repeats one
    pawn: Any  # as it was written; the whole line, if that is no answer at all


@functools.lru_cache(maxsize=4096)
def _rules_text(bits: int, pawns: int) -> str:
    return str(rules_of({core.RULES: bits, core.PAWNS: pawns}))


_parsed_rules = functools.lru_cache(maxsize=64)(Rules.parse)


def line_of(fields: dict[str, Any]) -> bytes:
    return f"{json.dumps(fields)}\n".encode()


def question(row: list[int], id: int, game: int, seed: int) -> bytes:
    """The line for a rolled row of `core`."""
    seated = row[core.SEATED]
    pawns = [row[4 * seat : 4 * seat + 4] if seated >> seat & 1 else None for seat in range(4)]
    turn = row[core.TURN]
    sixes = row[core.SIXES]
    return line_of(
        {
            "ludo": VERSION,
            "id": id,
            "game": game,
            "seed": seed,
            "rules": _rules_text(row[core.RULES], row[core.PAWNS]),
            "position": position_text(pawns, turn, sixes, bool(row[core.RULES] & TEAMS)),
            "pawns": pawns,
            "turn": turn,
            "sixes": sixes,
            "die": row[core.DIE],
            "legal": _LEGAL[row[core.LEGAL]],
        }
    )


def read_question(fields: dict[str, Any], game: int) -> States:
    """One rolled row. Only the rules, position and die are needed; `legal` may forbid moves."""
    for key, kind in (("rules", str), ("position", str), ("die", int)):
        if not isinstance(fields.get(key), kind):
            raise LudoError(f"it has no {key}, or one of the wrong type")
    rules = _parsed_rules(fields["rules"])
    rows = rows_of(States.of(rules, [fields["position"]], [check_die(fields["die"])]))
    rows[0, core.GAME] = game
    if isinstance(fields.get("legal"), list):
        allowed = {integer(pawn, "a legal pawn", 0, 3) for pawn in fields["legal"]}
        rows[0, core.LEGAL] &= sum(1 << pawn for pawn in allowed)
    return from_rows(rows)


def read_answer(line: bytes) -> Answer:
    try:
        value = json.loads(line)
    except (RecursionError, ValueError):
        value = None
    if type(value) is int:
        return Answer(None, value)
    if isinstance(value, dict) and type(value.get("id")) is int and "pawn" in value:
        return Answer(value["id"], value["pawn"])
    return Answer(None, line.decode(errors="replace").rstrip("\r"))
