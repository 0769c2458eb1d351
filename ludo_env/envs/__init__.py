"""The environments, as PettingZoo, Gymnasium and a batch show them."""

import sys

from ludo_env.arrays import states
from ludo_env.step import options, runner

# Users' pickles from earlier releases look for these modules here.
for _moved in (options, runner, states):
    sys.modules[f"{__name__}.{_moved.__name__.rpartition('.')[2]}"] = _moved
