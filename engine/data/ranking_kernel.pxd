from engine.base.views cimport Floats, Index, Ints, ReadFloats, ReadLongs
