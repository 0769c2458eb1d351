"""A module's `state_dict` as the plain arrays that a file holds, and back."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import torch
from torch import nn

from ludo_env.errors import AgentError
from ludo_env.support.jit import Array

COMPILED = "_orig_mod."  # what `torch.compile` puts before the names
PARALLEL = "module."  # and what the `WRAPPERS` do
# After the name of a sparse tensor.
INDICES = "#indices"
VALUES = "#values"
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
    prefixes = [
        f"{path}." if path else ""
        for path, inner in module.named_modules(remove_duplicate=False)
        if isinstance(inner, WRAPPERS)
    ]

    def plain(name: str) -> str:
        for prefix in reversed(prefixes):  # inner ones first, whose prefixes hold the outer ones'
            if name.startswith(prefix + PARALLEL):
                name = prefix + name.removeprefix(prefix + PARALLEL)
        return name.replace(COMPILED, "")

    return {name: plain(name) for name in names}


def arrays_of(module: nn.Module, buffers_only: bool = False) -> dict[str, Array]:
    """A copy of a module's state, under the plain names."""
    state = module.state_dict(keep_vars=True)
    arrays = {}
    for name, plain in _plain_names(module, state).items():
        value = state[name]
        if not isinstance(value, torch.Tensor) or value.is_quantized:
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
        target = state.get(name, value)
        is_expanded = target.layout == torch.strided and 0 in target.stride()
        if is_expanded and target.shape == value.shape:
            # PyTorch does not write to an expanded tensor, whose items share their memory.
            once = tuple(slice(None) if stride else slice(1) for stride in target.stride())
            target[once].copy_(value[once])
            value = target
        elif target.layout not in (torch.strided, torch.sparse_coo):
            target.resize_as_sparse_(value)
        state[name] = value
    module.load_state_dict(state)


def load_arrays(module: nn.Module, arrays: dict[str, Array], buffers_only: bool = False) -> None:
    """The inverse of `arrays_of`. It also reads older files, which have the wrappers' names."""
    state = module.state_dict()
    unclaimed = {name: torch.from_numpy(array.copy()) for name, array in arrays.items()}
    values = {}
    for name, plain in _plain_names(module, state).items():
        target = state[name]
        spellings = (plain, name, COMPILED + plain, PARALLEL + plain)
        if found := [spelling for spelling in spellings if spelling in unclaimed]:
            values[name] = unclaimed.pop(found[0])
        elif plain + INDICES in unclaimed:
            indices = unclaimed.pop(plain + INDICES)
            items = unclaimed.pop(plain + VALUES)
            sparse = torch.sparse_coo_tensor(
                indices, items, target.shape, device="cpu", check_invariants=True
            )
            values[name] = sparse.coalesce().to_sparse(layout=target.layout)
        elif not buffers_only and target.isfinite().all():  # older files lack infinite buffers
            raise KeyError(f"they have no {plain}")
    _load(module, values | unclaimed)  # PyTorch judges the names that are left


class Statistics:
    """A module's running state. Some layers update it even while they only judge, as the observers
    of quantisation do; a player would then change as it plays."""

    def __init__(self, module: nn.Module) -> None:
        self.module = module
        stored = module.state_dict()
        self.names = [
            name
            for name, buffer in module.named_buffers()
            if name in stored
            and buffer.layout == torch.strided
            and buffer.numel() <= MAX_STATISTICS
        ]

    def _buffers(self) -> Iterator[tuple[str, torch.Tensor]]:
        buffers = dict(self.module.named_buffers()) if self.names else {}
        return ((name, buffers[name]) for name in self.names)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Undo what happens to it inside."""
        before = {name: buffer.clone() for name, buffer in self._buffers()}
        yield
        if not all(torch.equal(buffer, before[name]) for name, buffer in self._buffers()):
            _load(self.module, before)
