"""Single bits of a 64-bit word. In a compiled kernel the same names are the processor's instructions, by `bits.pxd`."""


def bit(place: int) -> int:
    return 1 << int(place)


def lowest_bit(word: int) -> int:
    """The place of the lowest bit that is set. There must be one."""
    return (int(word) & -int(word)).bit_length() - 1
