"""What a host does for each request. A request is the name of a method here, with its arguments."""

import functools
import mmap
import operator
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ludo_host.caller import Caller, Failure
from ludo_host.channel import Channel, framed
from ludo_host.generators import HostsGenerators
from ludo_host.importing import import_named
from ludo_host.memory import Parcel, put, take
from ludo_host.traits import Traits, traits_of

_PAWNS = frozenset(range(4))
_INTEGERS = (int, np.int64)


class Quoted:
    """Stands for an answer of the wrong kind, whose class only the host might be able to load."""

    def __init__(self, text: str) -> None:
        self.text = text

    @classmethod
    def of(cls, answer: Any) -> "Quoted":
        return cls(repr(answer)[:1000])

    def __repr__(self) -> str:
        return self.text


class NoPawnError(Exception):
    """Its argument is an answer that is none of 0 to 3, and so has no place on the sheet."""


def _plain_answer(answer: Any) -> int | Quoted:
    is_truth = isinstance(answer, bool) or "bool" in str(getattr(answer, "dtype", ""))
    if not is_truth and not getattr(answer, "ndim", 0):
        with suppress(TypeError):
            return operator.index(answer)
    return Quoted.of(answer)


def _plain_batch(answers: Any) -> Any:
    if hasattr(answers, "tolist"):  # another array, or a tensor on any device
        answers = answers.tolist()
    if isinstance(answers, list | tuple | range):
        return [_plain_answer(answer) for answer in answers]
    return _plain_answer(answers)


@functools.cache
def _states_maker() -> Callable[[Any], Any]:
    """Only an agent that takes `States` needs our `ludo_env`."""
    try:
        from ludo_env.arrays.states import from_rows
    except ImportError as error:
        theirs = getattr(sys.modules.get("ludo_env"), "__file__", None)
        if theirs is None:
            raise
        raise ImportError(
            f"`moves` and `values` need our package ludo_env, which {theirs} hides: "
            "rename that, or give the agent an `act`"
        ) from error
    return from_rows


class Host:
    def __init__(self, memory: mmap.mmap) -> None:
        self._memory = memory
        self._caller = Caller(None)

    def serve(self, channel: Channel) -> None:
        while True:
            request, *arguments = channel.receive()
            try:
                reply = getattr(self, request)(*arguments)
            except NoPawnError as error:
                reply = error
            except BaseException as error:
                reply = Failure.of(error)
            channel.write(framed(reply))

    def load_named(self, place: str, name: str) -> Traits:
        """A class is called without arguments."""
        sys.argv[:] = [place]
        named = import_named(place, name)
        return self._adopt(named() if isinstance(named, type) else named)

    def load_pickled(self, pickled: bytes) -> Traits:
        return self._adopt(pickle.loads(pickled))

    def _adopt(self, player: Any) -> Traits:
        self._caller = Caller(player, HostsGenerators)
        traits = traits_of(player)
        if traits.way in ("moves", "values", "pick"):
            _states_maker()
        return traits

    def snapshot(self) -> bytes | None:
        """The agent with its generators, for a copy. None if it cannot be pickled."""
        with suppress(Exception):
            return pickle.dumps(self._caller)
        return None

    def restore(self, snapshot: bytes) -> None:
        self._caller = pickle.loads(snapshot)

    def seed(self, seed: int) -> None:
        self._caller.seed(seed)

    def on_new_games(self, parcel: Parcel) -> None:
        self._caller.call("on_new_games", *take(self._memory, parcel).values())

    def act_on_each(self, method: str, seen: Parcel) -> None:
        """The pawns go on the answer sheet, each as it comes."""
        self._memory.seek(0)
        write = self._memory.write_byte

        def note(answer: Any) -> None:
            if type(answer) not in _INTEGERS:
                answer = _plain_answer(answer)
            if answer not in _PAWNS:
                raise NoPawnError(answer)
            write(answer)

        self._caller.call_for_each(method, take(self._memory, seen), note)

    def act_on_batch(self, method: str, seen: Parcel) -> Any:
        return self._pawns(self._caller.call(method, take(self._memory, seen)))

    def choose(self, method: str, parcel: Parcel) -> Any:
        """For `moves` and `pick`. The first array has the rows of `States`."""
        rows, *more = take(self._memory, parcel).values()
        return self._pawns(self._caller.call(method, _states_maker()(rows), *more))

    def respond(self, prompts: list[str]) -> list[str | Quoted] | Quoted:
        replies = self._caller.call("respond", prompts)
        if not isinstance(replies, list | tuple):
            return Quoted.of(replies)
        return [str(reply) if isinstance(reply, str) else Quoted.of(reply) for reply in replies]

    def values(self, parcel: Parcel) -> Parcel:
        """Whatever array the agent gives for some `States`. The other process checks it."""
        (rows,) = take(self._memory, parcel).values()
        values = self._caller.call("values", _states_maker()(rows))

        from ludo_env.support.checks import as_array

        array = as_array(values, "values")
        return put(self._memory, {"reply": array.astype(str) if array.dtype.hasobject else array})

    def _pawns(self, answers: Any) -> Any:
        """A parcel, if they are an array of integers."""
        if type(answers) is np.ndarray and answers.dtype.kind == "i":
            return put(self._memory, {"reply": answers})
        return _plain_batch(answers)
