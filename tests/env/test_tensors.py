"""Wherever a user gives an array, a PyTorch tensor on any device will do."""

import gymnasium
import numpy as np
import pytest
import torch

import ludo_agents
from helpers import decisions
from ludo_env import LudoError, ludo_v0, read_move
from ludo_env.batch import BatchEnv, States
from ludo_env.support.checks import as_array


class OnACard(torch.Tensor):
    """Like a tensor on a graphics card, it gives NumPy nothing until it is copied to the CPU."""

    def numpy(self, **options):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")

    def __array__(self, *arguments, **options):
        return self.numpy()

    def cpu(self):
        return self.as_subclass(torch.Tensor)


def on_a_card(values):
    return torch.tensor(np.asarray(values)).as_subclass(OnACard)


POSITIONS, DICE = (items[:60:6] for items in decisions("star", 4))
ROLLED = States.of("star", POSITIONS, DICE)
PAWNS = ROLLED.action_mask.argmax(axis=1)


def same(one, other):
    return all((getattr(one, key) == getattr(other, key)).all() for key in ("pawns", "turn", "die"))


def test_the_stand_in_refuses_numpy():
    with pytest.raises(TypeError, match="cuda:0"):
        np.asarray(on_a_card([1]))


@pytest.mark.parametrize(
    "given",
    [
        on_a_card([1.0, 0.5]),
        torch.tensor([1.0, 0.5], requires_grad=True),
        torch.tensor([1.0, 0.5]).bfloat16(),
        torch.tensor([1.0, 0.5]).to(torch.float8_e5m2),
        torch.tensor([1.0, 0.5]).to_sparse(),
        [on_a_card(1.0), torch.tensor(0.5, requires_grad=True)],
    ],
    ids=["card", "gradient", "bfloat16", "float8", "sparse", "list"],
)
def test_every_kind_of_tensor_is_an_array(given):
    assert as_array(given, "numbers").tolist() == [1.0, 0.5]


def test_a_tensor_without_numbers_is_refused():
    with pytest.raises(LudoError, match="expected an array of pawns"):
        ROLLED.play(torch.zeros(len(ROLLED), dtype=torch.int64, device="meta"))


def test_states():
    columns = (getattr(ROLLED, key) for key in ("pawns", "turn", "sixes", "die", "seated"))
    assert same(States("star", *map(on_a_card, columns)), ROLLED)
    assert same(States.of("star", POSITIONS, on_a_card(DICE)), ROLLED)
    assert same(States.of("star", POSITIONS).roll(on_a_card(DICE)), ROLLED)
    assert same(ROLLED.play(on_a_card(PAWNS)), ROLLED.play(PAWNS))
    assert same(ROLLED[on_a_card([3, 1])], ROLLED[[3, 1]])
    seen = {key: on_a_card(values) for key, values in ROLLED.observe().items()}
    assert same(States.from_observations(seen), States.from_observations(ROLLED.observe()))


def test_actions():
    def after_a_step(convert):
        batch = BatchEnv(3, seed=0)
        vector = gymnasium.make_vec("Ludo-v0", 3, opponents="random")
        single = gymnasium.make("Ludo-v0", opponents="random")
        turns = ludo_v0.env()
        batch.step(convert(batch.reset().action_mask.argmax(axis=1)))
        vector.reset(seed=convert([4, 5, 6]))
        vector.reset(options={"reset_mask": convert([True, False, True])})
        vector.step(convert([3, 2, 1]))
        single.reset(seed=0)
        single.step(convert(2))
        turns.reset(seed=0)
        turns.step(convert(2))
        envs = batch, vector, single.unwrapped, turns.unwrapped
        return States.concatenate(env.states() for env in envs)

    assert same(after_a_step(on_a_card), after_a_step(np.array))


def test_what_agents_give_and_are_given():
    swift = ludo_agents.load("swift")

    class Chooser:
        def moves(self, states):
            return on_a_card(states.action_mask.argmax(axis=1))

    class Valuer:
        def values(self, states):
            return on_a_card(swift.values(states))

    assert (ludo_agents.load(Chooser()).moves(ROLLED) == PAWNS).all()
    one_by_one = ludo_agents.load(lambda seen: on_a_card(seen["action_mask"].argmax()))
    assert (one_by_one.moves(ROLLED) == PAWNS).all()
    assert (ludo_agents.load(Valuer()).moves(ROLLED) == swift.moves(ROLLED)).all()
    assert swift.choose("star", POSITIONS, on_a_card(DICE)) == swift.choose("star", POSITIONS, DICE)
    assert read_move("Pawn 2", on_a_card([1, 2])) == 2
