"""Reading the layers of our network's weights, and fitting those weights to a new run."""

import numpy as np

from ludo_env.errors import LudoError
from ludo_env.support.jit import Array


def widths(tensors: dict[str, Array], stack: str) -> tuple[int, ...]:
    """The outputs of the layers `seat` or `table` in a player's weights."""
    if stack == "seat" and "pairs" in tensors:
        return tensors["pairs"].shape[1:]
    found: list[int] = []
    while (bias := tensors.get(f"{stack}.{len(found)}.bias")) is not None:
        found.append(bias.size)
    return tuple(found)


def _fits_in(start: dict[str, Array], fresh: dict[str, Array]) -> bool:
    if start.keys() != fresh.keys():
        return False
    return all(np.less_equal(start[name].shape, fresh[name].shape).all() for name in fresh)


def widened(start: dict[str, Array], fresh: dict[str, Array]) -> dict[str, Array]:
    """Weights of the shapes of `fresh` that give what `start` gives.

    New units keep their random weights, and nothing listens to them or to new inputs yet.
    """
    if not _fits_in(start, fresh):
        raise LudoError(
            f"init has seat_layers {list(widths(start, 'seat'))}, table_layers "
            f"{list(widths(start, 'table')[:-1])} and {start['seat.0.weight'].shape[1]} inputs. "
            "A run can widen each of them, but not narrow, add or drop one"
        )
    grown = {name: tensor.copy() for name, tensor in fresh.items()}
    for name, old in start.items():
        kept = grown[name][: len(old)]  # a view of the old units
        kept[:] = 0
        if name == "table.0.weight":  # it reads the four seats side by side
            kept = kept.reshape(len(old), 4, -1)
            old = old.reshape(len(old), 4, -1)
        kept[..., : old.shape[-1]] = old
    return grown


def centred(tensors: dict[str, Array]) -> dict[str, Array]:
    """The same chances from logits that add up to 0: a best response with no edge yet."""
    last = len(widths(tensors, "table")) - 1
    names = f"table.{last}.weight", f"table.{last}.bias"
    return tensors | {name: tensors[name] - tensors[name].mean(axis=0) for name in names}
