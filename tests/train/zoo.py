"""Small models, each with something that is hard to train, store or send."""

import warnings

import torch
from torch import nn
from torch.ao import quantization

INPUTS = 16  # the pawns' progress, from `encode`


def encode(states):
    return states.pawns.reshape(-1, INPUTS) / 56


def with_head(*layers):
    return nn.Sequential(nn.Linear(INPUTS, 8), *layers, nn.Linear(8, 4))


class Holding(nn.Module):
    """A layer made of a function and some buffers."""

    def __init__(self, work, persistent=True, **buffers):
        super().__init__()
        self.work = work
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent)

    def forward(self, values):
        return self.work(self, values)


def batch_norm():
    return with_head(nn.BatchNorm1d(8), nn.Dropout(0.1), nn.ReLU())


def running_maximum():
    def scale(layer, values):
        layer.top = torch.maximum(layer.top, values.detach().abs().amax(dim=0))
        return values / layer.top

    return with_head(Holding(scale, top=torch.full((8,), -torch.inf)))


def spectral_norm():
    return with_head(nn.utils.spectral_norm(nn.Linear(8, 8)))


def weight_norm():
    """In the older form, which cannot be copied once it has run."""
    with warnings.catch_warnings(action="ignore"):
        return with_head(nn.utils.weight_norm(nn.Linear(8, 8)))


def lazy():
    return nn.Sequential(nn.LazyLinear(8), nn.LazyBatchNorm1d(), nn.LazyLinear(4))


def tied():
    first, second = nn.Linear(8, 8), nn.Linear(8, 8)
    second.weight = first.weight
    return with_head(first, nn.ReLU(), second, first)


def named_padding():
    model = Holding(lambda layer, values: values @ layer.padding)
    model.padding = nn.Parameter(torch.randn(4, INPUTS).T)  # and not contiguous
    return model


def quantisation_aware():
    model = with_head(nn.ReLU())
    with warnings.catch_warnings(action="ignore"):
        model.qconfig = quantization.get_default_qat_qconfig("x86")
        return quantization.prepare_qat(model)


def shared_mask():
    def attend(layer, values):
        return ((values[:, None] + layer.mask).softmax(dim=2) * values[:, None]).sum(dim=2)

    mask = torch.full((8, 8), -torch.inf).triu(1)
    return with_head(Holding(attend, mask=mask), Holding(attend, mask=mask))


def odd_buffers():
    def mix(layer, values):
        if layer.training:
            layer.mean.lerp_(values.detach().mean(dim=0), 0.1)
            layer.calls += 1
        return (values - layer.wide[5]) * layer.strided * layer.flags + layer.calls / 100

    mean, flags = torch.zeros(8), torch.arange(8) > 0
    views = {"wide": mean.expand(4000, 8), "strided": torch.randn(8, 3)[:, 1]}
    calls = torch.zeros((), dtype=torch.int16)
    return with_head(Holding(mix, mean=mean, flags=flags, calls=calls, **views))


def sparse_buffers():
    def spread(layer, values):
        return (layer.links @ values.T + layer.rows @ values.T).T

    links, rows = (torch.randn(8, 8) * (torch.rand(8, 8) < 0.5) for _ in range(2))
    with warnings.catch_warnings(action="ignore"):
        return with_head(Holding(spread, links=links.to_sparse(), rows=rows.to_sparse_csr()))


def _table(rows, sparse):
    def triples(layer, values):
        pawns = (values * 56).round().long() + 1
        return (pawns[:, :-2] + 58 * pawns[:, 1:-1] + 58**2 * pawns[:, 2:]) % rows

    return nn.Sequential(Holding(triples), nn.EmbeddingBag(rows, 4, sparse=sparse))


def sparse_gradients():
    return _table(58**2, sparse=True)


def large_table():
    return _table(58**3, sparse=False)


def half():
    return with_head(nn.ReLU()).half()


def bfloat16():
    return with_head(nn.BatchNorm1d(8), nn.ReLU()).bfloat16()


def double():
    return with_head(nn.ReLU()).double()


def plain():
    return with_head(nn.Sequential(nn.Linear(8, 8)))


def compiled():
    return torch.compile(plain(), backend="eager")


def wrapped():
    model = plain()
    model[1] = nn.DataParallel(model[1])
    return nn.DataParallel(model)


TRAINED = [
    *(batch_norm, running_maximum, spectral_norm, weight_norm, lazy, tied, named_padding),
    *(quantisation_aware, shared_mask, odd_buffers, sparse_buffers, sparse_gradients),
    *(large_table, half, bfloat16, double, compiled, wrapped),
]


def quantised():
    with warnings.catch_warnings(action="ignore"):
        return quantization.quantize_dynamic(with_head(), {"0"})


def random_constant():
    return with_head(Holding(lambda layer, x: x @ layer.turn, False, turn=torch.randn(8, 8)))


def mean_in_an_attribute():
    def centre(layer, values):
        if layer.training:
            layer.mean = values.detach().mean(dim=0)
        return values - getattr(layer, "mean", 0)

    return with_head(Holding(centre))


def complex_numbers():
    model = Holding(lambda layer, values: (values[:, :4] * layer.factor).abs())
    model.factor = nn.Parameter(torch.ones(4, dtype=torch.complex64))
    return model


def no_gradient():
    return with_head(Holding(lambda layer, values: (values * 0).sqrt()))


REFUSED = {
    quantised: r"cannot be stored: its 0\._packed_params",
    random_constant: "outside its state_dict",
    mean_in_an_attribute: "outside its state_dict",
    complex_numbers: "factor is complex",
    no_gradient: "cannot learn: .* its gradient nan",
}
