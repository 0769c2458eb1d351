"""Sending a user's object to another process."""

import inspect
import io
import marshal
from collections.abc import Callable
from contextlib import ExitStack
from importlib.machinery import PathFinder
from types import CodeType
from typing import Any

import cloudpickle

from ludo_env.errors import AgentError


class Call:
    """Unpickles as the result of a call, which the other process makes."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function = function
        self.arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        """cloudpickle would drop a function's file name, which its errors should show."""
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(thing),)
        return super().reducer_override(thing)


def pickled(agent: Any, name: str) -> bytes:
    """Its code goes along, where no other process could import that."""
    module = inspect.getmodule(agent)
    try:
        with ExitStack() as afterwards:
            if module and not _can_be_imported(module.__name__.partition(".")[0]):
                cloudpickle.register_pickle_by_value(module)
                afterwards.callback(cloudpickle.unregister_pickle_by_value, module)
            data = io.BytesIO()
            _Pickler(data).dump(agent)
            return data.getvalue()
    except Exception as error:
        raise AgentError(
            f"agent {name!r} cannot be sent to another process ({error}): name it as file.py:name"
        ) from None


def _can_be_imported(package: str) -> bool:
    return package.startswith("ludo_") or PathFinder.find_spec(package) is not None
