"""The lines that a program reads and writes. `docs/programs.md` describes them for its author."""

import functools
import json
import re
from typing import Any

from ludo_env.arrays.states import States, from_rows, rows_of
from ludo_env.engine import core
from ludo_env.engine.position import position_text
from ludo_env.engine.rules import Rules, check_die, rules_of
from ludo_env.engine.switches import TEAMS
from ludo_env.errors import FaultError, LudoError
from ludo_env.support.bits import members
from ludo_env.support.checks import integer

VERSION = 1
# Where this variable is set, our own server may write notes and faults as JSON objects.
NOTES = "LUDO_NOTES"
SERVER = re.compile(r"\bludo(_cli|\.exe)? serve |ludo_agents\.players\.serving", re.IGNORECASE)
READY, COMPILING, COMPILED = "ready", "compiling", "compiled"
_PAWNS = {b"%d%s" % (pawn, end): pawn for pawn in range(4) for end in (b"", b"\r")}


@functools.lru_cache(maxsize=4096)
def _rules_text(bits: int, pawns: int) -> str:
    return str(rules_of({core.RULES: bits, core.PAWNS: pawns}))


def question(row: list[int], game: int, seed: int) -> dict[str, Any]:
    """For a rolled row."""
    pawns = [row[4 * s : 4 * s + 4] if row[core.SEATED] >> s & 1 else None for s in range(4)]
    turn, sixes = row[core.TURN], row[core.SIXES]
    return {
        "ludo": VERSION,
        "game": game,
        "seed": seed,
        "rules": _rules_text(row[core.RULES], row[core.PAWNS]),
        "position": position_text(pawns, turn, sixes, bool(row[core.RULES] & TEAMS)),
        "pawns": pawns,
        "turn": turn,
        "sixes": sixes,
        "die": row[core.DIE],
        "legal": members(row[core.LEGAL]),
    }


def line_of(fields: dict[str, Any]) -> bytes:
    return f"{json.dumps(fields)}\n".encode()


_parsed_rules = functools.lru_cache(maxsize=64)(Rules.parse)


def read_question(fields: dict[str, Any], game: int) -> States:
    """Its position and die. Only those and the rules are needed; `legal` may forbid moves."""
    for key in ("rules", "position", "die"):
        if not isinstance(fields.get(key), int if key == "die" else str):
            raise LudoError(f"it has no {key}, or one of the wrong type")
    rules, die = _parsed_rules(fields["rules"]), check_die(fields["die"])
    rows = rows_of(States.of(rules, [fields["position"]], [die]))
    if isinstance(legal := fields.get("legal"), list):
        rows[0, core.LEGAL] &= sum({1 << integer(pawn, "a legal pawn", 0, 3) for pawn in legal})
    if not rows[0, core.LEGAL]:
        raise LudoError(f"no pawn may move a {die} in {fields['position']}")
    rows[0, core.GAME] = game
    return from_rows(rows)


def read_answer(line: bytes) -> int | dict[str, Any] | None:
    """A number, a note of our own server's, or None for anything else."""
    if (pawn := _PAWNS.get(line)) is not None:
        return pawn
    try:
        value = json.loads(line)
    except (RecursionError, ValueError):
        return None
    is_note = isinstance(value, dict) and value.get("ludo") == VERSION and "note" in value
    return value if is_note or type(value) is int else None


def note(what: str, fault: FaultError | None = None) -> bytes:
    details = {"kind": fault.kind, "what": fault.what[:2000]} if fault else {}
    return line_of({"ludo": VERSION, "note": what} | details)
