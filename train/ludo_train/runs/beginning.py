"""What a run begins with: its model and encoder, checked, and perhaps another player's weights."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from ludo_agents.players.shipped import weights_file
from ludo_agents.players.spec import LEVELS, Spec
from ludo_agents.players.trained import Weights, encoding
from ludo_agents.value.encoders import OWN, PAIRS, Encoder
from ludo_agents.value.features.seats import USUAL
from ludo_agents.value.module_state import class_name
from ludo_agents.value.parts import joined, split
from ludo_agents.value.weights import Design
from ludo_env.errors import FileError, LudoError
from ludo_env.support.jit import Array
from ludo_train.learning.building import (
    UsersCode,
    begins_with_features,
    inputs_for_a_seat,
    scorer_maker,
)
from ludo_train.learning.model import in_integers
from ludo_train.learning.pair_model import from_integers
from ludo_train.learning.reshaping import centred, widened, widths
from ludo_train.runs.checkpoint import Checkpoint, Counters
from ludo_train.settings.fields import Settings
from ludo_train.settings.setups import has_house_rules


def read_init(init: str) -> Weights:
    spec = Spec.parse(init)
    place: AbstractContextManager[Path | None] = nullcontext(Spec(init).path)
    if spec.level and str(spec) == spec.source:
        if spec.level not in LEVELS:
            raise LudoError(f"init must have weights, as {', '.join(LEVELS)} do; {init} has none")
        place = weights_file(spec)
    with place as path:
        if path is None:
            raise FileError(f"init is neither a level ({', '.join(LEVELS)}) nor a file: {init}")
        weights = Weights.read(path)
    if weights.design.is_ours:
        weights.design.network(weights.tensors)  # it checks the layers
    return weights


def _named_encoder(settings: Settings, start: Weights | None, has_users_model: bool) -> Encoder:
    """Plain "features" means the oldest version that has all that the run needs."""
    name, _, version = str(settings.encoder).partition("-")
    if name != "features" or version:
        return Encoder(name, int(version or 1))
    if start and (has_users_model or start.design.encoder.name == PAIRS):
        return start.design.encoder
    read_by_start = start.design.encoder.version if start else 1
    needed = USUAL if has_users_model or has_house_rules(settings) else 1
    return Encoder(name, max(read_by_start, needed))


def _encoder(settings: Settings, start: Weights | None, code: UsersCode) -> Encoder:
    encoder = _named_encoder(settings, start, code.model is not None)
    fitting = (OWN, "features") if encoder.name == OWN else (encoder.name,)
    if start and start.design.encoder.name not in fitting:
        raise LudoError(
            f"init reads {start.design.encoder.name}, but the encoder is {encoder.name}"
        )
    if encoder.name != OWN:
        return encoder
    if code.encoder is None:
        raise LudoError("the encoder is your own: give the function, or file.py:name")
    if not start or code.model is not None:
        return encoder
    earlier = start.design.encoder
    if earlier.name == OWN:
        return earlier
    # Where a user's encoder lacks inputs that `init` reads, those are put before its own.
    encode = encoding(Encoder(OWN), code.encoder)
    inputs_for_a_seat(encode)  # which refuses one that our network cannot read
    return Encoder(OWN, 1 if begins_with_features(encode, earlier.version) else earlier.version)


def _with_layers_of(start: Weights, settings: Settings) -> Settings:
    """Where the settings leave the layers open."""
    first_part = split(start.tensors, start.design.parts)[0]
    return replace(
        settings,
        seat_layers=settings.seat_layers or widths(first_part, "seat"),
        table_layers=settings.table_layers or widths(first_part, "table")[:-1],
    )


def _fitted(start: Weights, design: Design, fresh: dict[str, Array]) -> dict[str, Array]:
    """Weights for our network, of the shapes of `fresh`, that give the chances of `start`."""
    fit = from_integers if design.encoder.name == PAIRS else widened
    parts = list(map(fit, split(start.tensors, design.parts), split(fresh, design.parts)))
    if design.best_response and not start.design.best_response:
        parts = list(map(centred, parts))
    return joined(parts, design.parts)


def first_checkpoint(
    settings: Settings, code: UsersCode, stand_in: Weights | None = None
) -> Checkpoint:
    """`stand_in` takes the place of an `init` that is yet to be trained."""
    start = stand_in or (read_init(settings.init) if settings.init else None)
    if start and start.design.model is not None and code.model is None:
        name = start.design.model
        raise LudoError(f"init holds your own model, {name}: name it with --model or model=")
    is_best_response = bool(settings.opponents) and not settings.teacher
    design = Design(_encoder(settings, start, code), best_response=is_best_response)
    if start and code.model is None:
        settings = _with_layers_of(start, settings)
        design = replace(design, parts=start.design.parts)

    scorer = scorer_maker(settings, design, code)(settings.seed)
    if code.model is not None:
        design = replace(design, model=class_name(scorer.module))
        if start:
            scorer.restore(start.tensors)
    elif start:
        scorer.restore(_fitted(start, design, scorer.tensors()))

    specs = {name: Spec.parse(name) for name in (settings.init, *settings.agents)}
    meant = {name: str(spec.exact) for name, spec in specs.items() if spec.exact != spec}
    checkpoint = Checkpoint(settings, design, Counters(players=meant))
    return checkpoint.holding(model=scorer.tensors(), player=in_integers(scorer))
