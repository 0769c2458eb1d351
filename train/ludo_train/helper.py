"""A worker that the leader starts on its own machine."""

import logging
import sys

from ludo_env.errors import LudoError
from ludo_env.support.checks import harmless
from ludo_train.loop import DivergedError, Trainer
from ludo_train.workers.assembly import helping, one_thread
from ludo_train.workers.group import WorkerLostError
from ludo_train.workers.signals import StopRequests


def main(port: int, rank: int, size: int) -> int:
    logging.disable(logging.WARNING)  # the leader speaks for the group
    try:
        with StopRequests() as requests, one_thread(), helping(port, rank, size) as (group, own):
            Trainer(group, None, None, own).train(requests)
    except LudoError as error:
        if not isinstance(error, WorkerLostError | DivergedError):  # the leader sees those too
            print(f"ludo: worker {rank}: {harmless(error)}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
