from engine.base.views cimport (
    FloatGrid, Floats, Index, Ints, Longs, ReadFloats, ReadIntGrid, ReadInts, ReadShorts,
)
from engine.model.routing_kernel cimport Router
