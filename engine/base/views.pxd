from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t

ctypedef Py_ssize_t Index
ctypedef bint Flag

ctypedef double[::1] Floats
ctypedef int32_t[::1] Ints
ctypedef int64_t[::1] Longs
ctypedef uint8_t[::1] Bytes
ctypedef uint64_t[::1] Words

ctypedef double[:, ::1] FloatGrid
ctypedef int32_t[:, ::1] IntGrid
ctypedef int64_t[:, ::1] LongGrid

ctypedef const double[::1] ReadFloats
ctypedef const int16_t[::1] ReadShorts
ctypedef const int32_t[::1] ReadInts
ctypedef const int64_t[::1] ReadLongs
ctypedef const uint8_t[::1] ReadBytes
ctypedef const double[:, ::1] ReadFloatGrid
ctypedef const int32_t[:, ::1] ReadIntGrid
ctypedef const int64_t[:, ::1] ReadLongGrid
