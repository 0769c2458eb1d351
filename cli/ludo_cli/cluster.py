"""Playing on a Dask cluster, with its failures in a user's words."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from ludo_cli.terminal import warn
from ludo_env import LudoError


@contextmanager
def dask_executor(address: str | None) -> Iterator[Executor | None]:
    """None without the address of a scheduler."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import get_address_host_port
    except ImportError:
        raise LudoError("--dask needs Dask: run  pip install distributed") from None
    try:
        get_address_host_port(address)  # a client that meets a bad one hangs as it is deleted
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LudoError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            warn("The Dask scheduler has no worker yet. Waiting for one.")
        try:
            yield client.get_executor(pure=False)
        except (ImportError, KilledWorker) as error:
            raise LudoError(f"the Dask cluster could not play: {error!r}") from None
        except Exception as error:
            # Without its scheduler, a client cancels what waits, and refuses more in several ways.
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            lost = LudoError(f"the connection to the Dask scheduler at {address} was lost")
            vars(lost).update(standings=getattr(error, "standings", None))
            raise lost from None
