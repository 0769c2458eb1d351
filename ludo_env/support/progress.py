"""Progress bars for terminals and notebooks. A log that is redirected gets none."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


def _is_watched() -> bool:
    return bool(sys.stderr) and (sys.stderr.isatty() or "ipykernel" in sys.modules)


def bar(wanted: bool, items: Iterable[Any] | None = None, **options: Any) -> "tqdm[Any]":
    """The options are tqdm's. Unless they say otherwise, the bar leaves no trace."""
    from tqdm import tqdm

    if not (wanted and _is_watched()):
        return tqdm(items, disable=True)
    from tqdm import auto  # only now: in a notebook without widgets, importing it warns

    options.setdefault("leave", False)
    visible_bar: Callable[..., tqdm[Any]] = auto.tqdm
    return visible_bar(items, **options)
