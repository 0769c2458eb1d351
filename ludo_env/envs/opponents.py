"""Plugging in other people's players: anything with `act`, or a function from an observation."""

import os
from importlib import metadata
from typing import Any

import numpy as np

from ludo_env.engine import core
from ludo_env.engine.position import from_state
from ludo_env.engine.rules import check_move
from ludo_env.errors import AgentError, LudoError
from ludo_env.support.checks import brief
from ludo_env.support.jit import Array

ENTRY_POINTS = "ludo_env.opponents"


class Policy:
    """An object that chooses pawns, with its mistakes turned into errors that name it."""

    def __init__(self, player: Any, name: str | None = None) -> None:
        if isinstance(player, type) or not callable(getattr(player, "act", player)):
            raise AgentError(
                f"{name or brief(player)} is no agent: give a name, a path, a function from an "
                "observation to a pawn, or an object with `act`"
            )
        self.player = player
        own_name = getattr(player, "name", None) or getattr(player, "__name__", None)
        self.name = name or str(own_name or type(player).__name__)

    def seed(self, seed: int) -> None:
        if callable(getattr(self.player, "seed", None)):
            self.player.seed(seed)

    def ask(self, observations: dict[str, Array], games: Array, rows: Array, dice: Array) -> Array:
        """A legal pawn for each observation, which is of the state `games[rows[i]]`."""
        act = getattr(self.player, "act", self.player)
        masks = observations["action_mask"].copy()  # the agent may write to its own
        if getattr(self.player, "batched", False) is True:
            answers = self._call(act, observations, games[rows[0]], dice[0], len(rows))
            pawns = np.asarray(answers)
            if pawns.shape != (len(rows),):
                raise AgentError(
                    f"agent {self.name!r} gave shape {pawns.shape} for {len(rows)} observations"
                )
            in_range = pawns.dtype.kind in "iu" and not (pawns >> 2).any()
            if in_range and masks[np.arange(len(rows)), pawns].all():
                return pawns.astype(np.int64)
            answers = pawns.tolist()
        else:
            views = (
                {name: batch[i] for name, batch in observations.items()} for i in range(len(rows))
            )
            answers = [
                self._call(act, view, games[row], die, 1)
                for view, row, die in zip(views, rows, dice, strict=True)
            ]
        checked = np.empty(len(rows), np.int64)
        for index, pawn in enumerate(answers):
            if not (type(pawn) in (int, np.int64) and 0 <= pawn <= 3 and masks[index, pawn]):
                try:
                    pawn = check_move(games[rows[index]].tolist(), int(dice[index]), pawn)
                except LudoError as error:
                    raise AgentError(
                        f"agent {self.name!r} chose an illegal move: {error}"
                    ) from None
            checked[index] = pawn
        return checked

    def _call(
        self, act: Any, seen: dict[str, Array], state: core.State, die: int, count: int
    ) -> Any:
        try:
            return act(seen)
        except (Exception, SystemExit) as error:
            where = "" if count == 1 else f" in a batch of {count} that begins"
            raise AgentError(
                f"agent {self.name!r} raised {type(error).__name__}: {error},{where} with a {die} "
                f"to play in {from_state(state)}"
            ) from error


def find_policy(spec: Any) -> Policy:
    """A policy for an object, or for a name or path that an installed package can load.

    A package offers a loader in the entry-point group: a function from such a name to an agent,
    which raises `LudoError` for a name that is not its own.
    """
    if not isinstance(spec, str | os.PathLike):
        return Policy(spec)
    refusal: LudoError = AgentError(f"no installed package offers the opponent {brief(spec)}")
    for loader in metadata.entry_points(group=ENTRY_POINTS):
        try:
            return Policy(loader.load()(spec))
        except LudoError as error:
            refusal = error
    raise refusal
