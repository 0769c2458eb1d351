"""Sets as the bits of an integer. Compiled, the first two are one instruction each."""


def count_bits(bits: int) -> int:
    """How many bits are set."""
    return int(bits).bit_count()


def bit_length(bits: int) -> int:
    """One more than the place of the highest set bit."""
    return int(bits).bit_length()


def members(bits: int) -> tuple[int, ...]:
    """The pawns or seats in a mask of four bits. Not for kernels."""
    return tuple(index for index in range(4) if bits >> index & 1)
