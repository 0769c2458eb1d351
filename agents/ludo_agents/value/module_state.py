"""A module's `state_dict` as the plain arrays that a file holds, and back."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import torch
from torch import nn

from ludo_env.errors import AgentError
from ludo_env.support.jit import Array

COMPILED, PARALLEL = "_orig_mod.", "module."  # what wrappers put before the names
INDICES, VALUES = "#indices", "#values"  # after the name of a sparse tensor
WRAPPERS = (nn.DataParallel, nn.parallel.DistributedDataParallel)
MAX_STATISTICS = 1 << 16  # numbers in a buffer; a larger one is a table, and costly to watch


def class_name(module: nn.Module) -> str:
    """Of the module inside any wrappers."""
    inner = module.module if isinstance(module, WRAPPERS) else getattr(module, "_orig_mod", None)
    return type(module).__name__ if inner is None else class_name(inner)


def copied(tensor: torch.Tensor) -> Array:
    """A copy. NumPy has no bfloat16 or float8, whose every value a float32 holds."""
    is_foreign = tensor.is_floating_point() and tensor.itemsize < 4 and tensor.dtype != torch.half
    return (tensor.float() if is_foreign else tensor).numpy(force=True).copy()


def _plain_names(module: nn.Module, names: Collection[str]) -> dict[str, str]:
    """What each name of a state would be without wrappers, so that the plain class loads it."""
    modules = module.named_modules(remove_duplicate=False)
    wrappers = [f"{path}.".lstrip(".") for path, own in modules if isinstance(own, WRAPPERS)]
    plain = dict(zip(names, names, strict=True))
    for path in reversed(wrappers):
        for name in (name for name in names if plain[name].startswith(path + PARALLEL)):
            plain[name] = path + plain[name].removeprefix(path + PARALLEL)
    return {name: own.replace(COMPILED, "") for name, own in plain.items()}


def arrays_of(module: nn.Module, buffers_only: bool = False) -> dict[str, Array]:
    state, arrays = module.state_dict(keep_vars=True), {}
    for name, plain in _plain_names(module, state).items():
        if not isinstance(value := state[name], torch.Tensor) or value.is_quantized:
            kind = value.dtype if isinstance(value, torch.Tensor) else type(value).__name__
            raise AgentError(
                f"the model cannot be stored: its {plain} is a {kind}, and safetensors holds only "
                "plain tensors. Quantise a model after training, and keep other state in buffers"
            )
        if buffers_only and isinstance(value, nn.Parameter):
            continue
        if value.layout == torch.strided:
            arrays[plain] = copied(value)
        else:
            sparse = value.to_sparse_coo().coalesce()
            arrays[plain + INDICES] = copied(sparse.indices())
            arrays[plain + VALUES] = copied(sparse.values())
    return arrays


@torch.no_grad()
def _load(module: nn.Module, values: dict[str, torch.Tensor]) -> None:
    """Put some entries of a module's state in their places."""
    # This brings the layers' versions, and copying the other entries onto themselves is free.
    state = module.state_dict()
    for name, value in values.items():
        own = state.get(name, value)
        if own.layout == torch.strided and 0 in own.stride() and own.shape == value.shape:
            # PyTorch does not write to an expanded tensor, whose items share their memory.
            once = tuple(slice(None if stride else 1) for stride in own.stride())
            own[once].copy_(value[once])
            value = own
        elif own.layout not in (torch.strided, torch.sparse_coo):
            own.resize_as_sparse_(value)
        state[name] = value
    module.load_state_dict(state)


def load_arrays(module: nn.Module, arrays: dict[str, Array], buffers_only: bool = False) -> None:
    """The inverse of `arrays_of`. It also reads older files, which have the wrappers' names."""
    state, left = module.state_dict(), {k: torch.from_numpy(v.copy()) for k, v in arrays.items()}
    values = {}
    for name, plain in _plain_names(module, state).items():
        own, forms = state[name], (plain, name, COMPILED + plain, PARALLEL + plain)
        if stored := next(filter(left.__contains__, forms), None):
            values[name] = left.pop(stored)
        elif plain + INDICES in left:
            parts = left.pop(plain + INDICES), left.pop(plain + VALUES), own.shape
            sparse = torch.sparse_coo_tensor(*parts, device="cpu", check_invariants=True)
            values[name] = sparse.coalesce().to_sparse(layout=own.layout)
        elif not buffers_only and own.isfinite().all():  # older files left the others to the class
            raise KeyError(f"they have no {plain}")
    _load(module, values | left)


class Statistics:
    """A module's running state. Some layers update it even while they only judge, as the observers
    of quantisation do; a player would then change as it plays."""

    def __init__(self, module: nn.Module) -> None:
        self.module, stored = module, module.state_dict()
        self.names = [
            name
            for name, own in module.named_buffers()
            if name in stored and own.layout == torch.strided and own.numel() <= MAX_STATISTICS
        ]

    def _now(self) -> Iterator[tuple[str, torch.Tensor]]:
        buffers = dict(self.module.named_buffers()) if self.names else {}
        return ((name, buffers[name]) for name in self.names)

    @contextmanager
    def kept(self) -> Iterator[None]:
        before = {name: buffer.clone() for name, buffer in self._now()}
        yield
        if not all(torch.equal(buffer, before[name]) for name, buffer in self._now()):
            _load(self.module, before)
