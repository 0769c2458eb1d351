"""TD(lambda) self-play on afterstates. PyTorch loads when `train` is called."""

from ludo_train.launch import train
from ludo_train.runs.progress import Progress
from ludo_train.settings.fields import Settings

__all__ = ["Progress", "Settings", "train"]
