"""Making a run's model with its encoder: one of ours, or a user's."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch

from ludo_agents.players.trained import encoding, imported
from ludo_agents.value.encoders import PAIRS
from ludo_agents.value.features.seats import features
from ludo_agents.value.modules import Scorer, sample
from ludo_agents.value.weights import Design
from ludo_env.engine.dice import seed_key
from ludo_env.errors import LudoError
from ludo_env.support.checks import as_array
from ludo_train.learning.model import Model, PartedScorer
from ludo_train.learning.pair_model import PairModel
from ludo_train.settings.fields import Settings


class UsersCode(NamedTuple):
    """A user's model and encoder, or their text. No file of a run holds them."""

    model: Any = None
    encoder: Any = None


def begins_with_features(encode: Any, version: int) -> bool:
    states = sample()
    given = as_array(encode(states), "inputs")
    ours = features(states, version=version)  # (positions, 4, inputs)
    return given.ndim == 3 and np.array_equal(given[:, :, : ours.shape[2]], ours)


def inputs_for_a_seat(encode: Any) -> int:
    """How many numbers an encoder gives our network."""
    if not begins_with_features(encode, 1):
        raise LudoError(
            "our network reads ludo_agents.features, to which an encoder may append inputs for "
            "each seat. For any other encoder, give a model too"
        )
    return int(as_array(encode(sample()), "inputs").shape[2])


def scorer_maker(settings: Settings, design: Design, code: UsersCode) -> Callable[[int], Scorer]:
    """A function from a seed to the run's model, with fresh weights."""
    encode = encoding(design.encoder, code.encoder)
    layers = settings.seat_layers, settings.table_layers
    if code.model is not None:
        make_model = imported(code.model)
    elif design.encoder.name == PAIRS:
        make_model = functools.partial(PairModel, *layers)
    else:
        make_model = functools.partial(Model, *layers, inputs_for_a_seat(encode))

    def make(seed: int) -> Scorer:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed_key(seed, "weights"))
            if design.parts:
                return PartedScorer(make_model, encode, design)
            return Scorer(make_model, encode, design.best_response)

    return make
