from engine.base.views cimport Floats, Index, Ints, ReadInts, ReadLongs
