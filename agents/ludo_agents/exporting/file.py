"""`export`: which agents can leave Python, and what their file says of itself."""

import json
import os
from contextlib import closing
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ludo_agents.catalog import as_bot, spec_of, with_values
from ludo_agents.players.agent import Agent
from ludo_agents.players.valued import ValueAgent
from ludo_agents.value.pairs.network import PairNetwork
from ludo_env.engine.rules import Players, Rules, as_rules, can_play
from ludo_env.errors import AgentError, LudoError
from ludo_env.support.files import PathLike, write_atomically
from ludo_env.support.formats import Format
from ludo_env.support.shell import command_line

FORMAT = Format("exported player")
SUFFIX = ".onnx"
HOW_TO_READ = {
    "pawns": (
        "int64 (rows, 4, 4): the progress of each pawn of red, blue, green and yellow, who sit "
        "clockwise. -1 is the yard, 0 the seat's own start square, 50 its last track square, 51-55 "
        "its column and 56 home. The pawns of an empty seat, and any that a short game leaves out, "
        "are 56."
    ),
    "turn": "int64 (rows): the seat to roll, 0-3. After a win it stays with the last mover.",
    "sixes": "int64 (rows): the sixes that this seat has just rolled in a row, 0-2.",
    "chances": (
        "float32 (rows, 4): each seat's chance to win, or its team's, before the roll. A row is "
        "NaN if an input is out of bounds, or if its number of players is not among `players`. To "
        "choose a move, give the position after each, and take the mover's highest chance."
    ),
}


def export(
    agent: Any, path: PathLike, *, rules: Rules | str = "classic", players: Players | None = None
) -> None:
    """Write Swift, or a network of pairs of one's own, as an ONNX file for one rule set.

    The file serves every seating. With `players`, it serves only that many, and is smaller.
    """
    rules = as_rules(rules)
    counts = [count for count in (2, 3, 4) if can_play(rules, count)]
    if players is not None:
        counts = [len(rules.start(players).seats)]  # `start` refuses what the rules do
    if Path(path).suffix.lower() != SUFFIX:  # so that a slip cannot overwrite the weights
        raise LudoError(f"the file's name must end in {SUFFIX}, and {os.fspath(path)} does not")
    if not find_spec("onnx"):
        raise LudoError("exporting needs ONNX: run  pip install onnx")
    from ludo_agents.exporting.pairs_graph import onnx_file

    with closing(as_bot(agent)) as player:
        network = _network_of(player, agent, rules)
    metadata = {
        "kind": FORMAT.kind,
        "version": str(FORMAT.version),
        "agent": Path(player.exact_name).name,  # the file is for others, so without folders
        "rules": str(rules),
        "switches": json.dumps(asdict(rules)),
        "players": json.dumps(counts),
        **HOW_TO_READ,
    }
    write_atomically(path, onnx_file(network, rules, counts, metadata))


def _network_of(player: Agent, given: Any, rules: Rules) -> PairNetwork:
    """It must be all there is to the player, or the file would play otherwise."""
    if not isinstance(player, ValueAgent) or not isinstance(player.static_values, PairNetwork):
        why = "it is no network of pairs, as swift is"
    elif player.evaluator is not player.static_values:
        why = "it searches, and a file holds only its network"
    elif player.lapses:
        why = "its lapses make it what it is, and a file holds only its network"
    else:
        return player.static_values

    teacher = str(spec_of(given) or "FILE.py:NAME")
    lesson = "To teach a network of pairs from its values"
    if not with_values(player):
        teacher = "hard"
        lesson = "It has no values to learn from either. To teach a network of pairs from Hard's"
    command = command_line(
        *("ludo", "train", "--out", "runs/pairs", "--teacher", teacher, "--encoder", "pairs"),
        *("--seat-layers", "32", "--table-layers", "64", "--rules", str(rules)),
    )
    raise AgentError(
        f"cannot export {player.name!r}: {why}. {lesson}, run  {command}  and export runs/pairs"
    )
