"""A worker that the leader starts on its own machine."""

import logging
import sys
from contextlib import suppress

from ludo_env.errors import LudoError
from ludo_train.loop import Trainer
from ludo_train.workers.helpers import helping
from ludo_train.workers.signals import StopRequests
from ludo_train.workers.threads import one_thread


def main(port: int, rank: int, size: int) -> None:
    logging.disable(logging.WARNING)  # the leader hears of any error, and speaks for the group
    with suppress(LudoError), StopRequests() as requests, one_thread():  # noqa: SIM117
        with helping(port, rank, size) as (group, code):
            Trainer(group, None, code).train(None, requests)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
