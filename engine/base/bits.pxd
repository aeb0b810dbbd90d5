from libc.stdint cimport uint64_t

cdef extern from *:
    """
    #define coppice_bit(place) ((uint64_t) 1 << (place))
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int coppice_lowest_bit(uint64_t word) { unsigned long at; _BitScanForward64(&at, word); return at; }
    #else
    #define coppice_lowest_bit(word) __builtin_ctzll(word)
    #endif
    """
    uint64_t bit "coppice_bit"(Py_ssize_t place) noexcept nogil
    int lowest_bit "coppice_lowest_bit"(uint64_t word) noexcept nogil
