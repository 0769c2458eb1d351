"""One node of a test run under torchrun. It reports what it played and what it ended with."""

import hashlib
import json
import os
import sys
from pathlib import Path

from helpers import TINY
from ludo_train import loop, train

folder, rank = Path(sys.argv[1]), os.environ["RANK"]
original = loop.Trainer.train


def reporting(self, *arguments):
    self.learner.align = lambda: None  # the weights must stay equal without this safety net
    original(self, *arguments)
    weights = b"".join(tensor.tobytes() for tensor in self.learner.scorer.tensors().values())
    games = self.source.games.rows.tobytes()
    report = [hashlib.sha256(data).hexdigest() for data in (weights, games)]
    (folder / f"{rank}.json").write_text(json.dumps(report), encoding="utf-8")


loop.Trainer.train = reporting
train(folder / f"run{rank}", TINY | {"games": 100, "eval_games": 8})
