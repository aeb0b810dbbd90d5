"""Array types. In a compiled kernel the same names are the typed memoryviews of `views.pxd`."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Index: TypeAlias = int
Flag: TypeAlias = bool

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Words: TypeAlias = NDArray[np.uint64]
Indices: TypeAlias = NDArray[np.integer]

FloatGrid: TypeAlias = Floats
IntGrid: TypeAlias = Ints
LongGrid: TypeAlias = Longs

ReadFloats: TypeAlias = Floats
ReadShorts: TypeAlias = NDArray[np.int16]
ReadInts: TypeAlias = Ints
ReadLongs: TypeAlias = Longs
ReadBytes: TypeAlias = Bytes
ReadFloatGrid: TypeAlias = Floats
ReadIntGrid: TypeAlias = Ints
