from engine.base.views cimport FloatGrid, Index, IntGrid, Ints, ReadBytes, ReadFloats, ReadInts
