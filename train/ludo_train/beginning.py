"""What a run begins with: its model and encoder, checked, and perhaps another player's weights."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch

from ludo_agents.players.shipped import weights_file
from ludo_agents.players.spec import LEVELS, Spec
from ludo_agents.players.trained import encoding, imported
from ludo_agents.value.encoders import OWN, PAIRS, Encoder
from ludo_agents.value.features.seats import USUAL, features
from ludo_agents.value.module_state import class_name
from ludo_agents.value.modules import Scorer, sample
from ludo_agents.value.parts import joined, split
from ludo_agents.value.weights import Design, read_weights
from ludo_env.engine.dice import seed_key
from ludo_env.errors import FileError, LudoError
from ludo_env.support.checks import as_array
from ludo_env.support.jit import Array
from ludo_train.model import Model, PartedScorer, centred, in_integers, widened, widths
from ludo_train.pair_model import PairModel, resumed
from ludo_train.run import Checkpoint, Counters
from ludo_train.settings import Settings
from ludo_train.setups import has_house_rules

Start: TypeAlias = tuple[dict[str, Array], Design]


class OwnCode(NamedTuple):
    """A user's model and encoder, or their text. No file of a run holds them."""

    model: Any = None
    encoder: Any = None


def _begins_with_features(encode: Any, version: int) -> bool:
    states = sample()
    given, ours = as_array(encode(states), "inputs"), features(states, version=version)
    return given.ndim == 3 and np.array_equal(given[:, :, : ours.shape[2]], ours)


def _inputs(encode: Any) -> int:
    """How many numbers an encoder gives our network for each seat."""
    if not _begins_with_features(encode, 1):
        raise LudoError(
            "our network reads ludo_agents.features, to which an encoder may append inputs for "
            "each seat. For any other encoder, give a model too"
        )
    return int(as_array(encode(sample()), "inputs").shape[2])


def scorer_maker(settings: Settings, design: Design, own: OwnCode) -> Callable[[int], Scorer]:
    """A function from a seed to the run's model, with fresh weights."""
    encode = encoding(design.encoder, own.encoder)
    maker = imported(own.model)
    if maker is None:
        layers = settings.seat_layers, settings.table_layers
        maker = functools.partial(PairModel, *layers)
        if design.encoder.name != PAIRS:
            maker = functools.partial(Model, *layers, _inputs(encode))

    def make(seed: int) -> Scorer:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed_key(seed, "weights"))
            if design.parts:
                return PartedScorer(maker, encode, design)
            return Scorer(maker, encode, design.best_response)

    return make


def _read_start(init: str) -> Start:
    place: AbstractContextManager[Path | None] = nullcontext(Spec(init).path)
    if (spec := Spec.parse(init)).level and str(spec) == spec.source:
        if spec.level not in LEVELS:
            raise LudoError(f"init must have weights, as {', '.join(LEVELS)} do; {init} has none")
        place = weights_file(spec)
    with place as path:
        if path is None:
            raise FileError(f"init is neither a level ({', '.join(LEVELS)}) nor a file: {init}")
        tensors, design, _ = read_weights(path)
    if design.is_ours:
        design.network(tensors)  # it checks the layers
    return tensors, design


def _encoder(settings: Settings, start: Design | None, is_own_model: bool) -> Encoder:
    name, _, version = str(settings.encoder).partition("-")
    if name != "features" or version:
        return Encoder(name, int(version or 1))
    if start and (is_own_model or start.encoder.name == PAIRS):
        return start.encoder
    oldest = start.encoder.version if start else 1
    return Encoder(name, max(oldest, USUAL if is_own_model or has_house_rules(settings) else 1))


def _own_encoder(start: Encoder, own: Any) -> Encoder:
    """Where a user's encoder lacks inputs that `init` reads, those are put before its own."""
    if start.name == OWN:
        return start
    encode = encoding(Encoder(OWN), own)
    _inputs(encode)
    return Encoder(OWN, 1 if _begins_with_features(encode, start.version) else start.version)


def first_checkpoint(settings: Settings, own: OwnCode, stand_in: Start | None = None) -> Checkpoint:
    """`stand_in` takes the place of an `init` that is yet to be trained."""
    start, began = stand_in or (_read_start(settings.init) if settings.init else ({}, None))
    if began and began.model is not None and own.model is None:
        raise LudoError(f"init holds your own model, {began.model}: name it with --model or model=")
    encoder = _encoder(settings, began, own.model is not None)
    fitting = (OWN, "features") if encoder.name == OWN else (encoder.name,)
    if began and began.encoder.name not in fitting:
        raise LudoError(f"init reads {began.encoder.name}, but the encoder is {encoder.name}")
    if encoder.name == OWN and own.encoder is None:
        raise LudoError("the encoder is your own: give the function, or file.py:name")
    design = Design(encoder, None, bool(settings.opponents and not settings.teacher))
    if began and own.model is None:
        first = split(start, began.parts)[0]
        settings = replace(
            settings,
            seat_layers=settings.seat_layers or widths(first, "seat"),
            table_layers=settings.table_layers or widths(first, "table")[:-1],
        )
        if encoder.name == OWN:
            encoder = _own_encoder(began.encoder, own.encoder)
        design = replace(design, encoder=encoder, parts=began.parts)
    scorer = scorer_maker(settings, design, own)(settings.seed)
    if own.model is not None:
        design = replace(design, model=class_name(scorer.module))
    elif began:
        fitted = resumed if encoder.name == PAIRS else widened
        parts = list(map(fitted, split(start, began.parts), split(scorer.tensors(), began.parts)))
        if design.best_response and not began.best_response:
            parts = list(map(centred, parts))
        start = joined(parts, began.parts)
    if began:
        scorer.restore(start)
    named = {name: Spec.parse(name) for name in (settings.init, *settings.agents)}
    players = {name: str(own.exact) for name, own in named.items() if own.exact != own}
    checkpoint = Checkpoint(settings, design, Counters(players=players))
    return checkpoint.holding(model=scorer.tensors(), player=in_integers(scorer))
