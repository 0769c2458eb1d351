"""A host's process. `ludo_agents.outside.hosted` starts it, and sends it requests."""

import mmap
import os
import sys
from importlib.machinery import PathFinder

from ludo_host.channel import READY, Channel


def _open_shared_memory(path: str) -> mmap.mmap:
    # Windows opens a temporary file a second time only with this flag.
    descriptor = os.open(path, os.O_RDWR | getattr(os, "O_TEMPORARY", 0))
    return mmap.mmap(descriptor, 0)


def main() -> None:
    memory = _open_shared_memory(sys.argv.pop())
    channel = Channel()
    channel.write(READY)
    first, last = channel.receive()  # folders for the agent's imports
    if PathFinder.find_spec("numpy", first[:1]):  # a process can load only one, so we use theirs
        sys.path.insert(0, first[0])

    from ludo_host.host import Host
    from ludo_host.importing import LastResort

    sys.path[:0] = first
    sys.meta_path.append(LastResort(last))
    Host(memory).serve(channel)


main()
