from engine.base.views cimport Flag

cdef double short_decimal(double low, double high, double near, double reach) noexcept nogil
cpdef double threshold_between(double low, double high, Flag is_date) noexcept nogil
