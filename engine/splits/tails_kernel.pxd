cdef double away_from_zero(double value) noexcept nogil
cdef double beta_fraction(double a, double b, double x) noexcept nogil
cpdef double log_chi_square_tail(double statistic, double degrees) noexcept nogil
cpdef double log_f_tail(double statistic, double between, double within) noexcept nogil
