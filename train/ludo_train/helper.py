"""A worker that `team.assemble` starts on the leader's machine."""

import logging
import sys
from pathlib import Path

from ludo_env.errors import LudoError
from ludo_train.loop import Trainer
from ludo_train.workers.team import joined_locally


def main(folder: Path, rank: int, size: int) -> int:
    logging.disable(logging.WARNING)  # the leader speaks for the team
    try:
        (folder / str(rank)).touch()
        with joined_locally(folder, rank, size) as team:
            Trainer(team, None, None).train()
    except (LudoError, FileNotFoundError):
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
