# cython: infer_types=True
"""Upper-tail probabilities as natural logarithms, which stay exact long after the probability underflows."""

import cython
from cython.cimports.libc.math import exp, fabs, lgamma, log, log1p

_PRECISION = cython.declare(cython.double, 1e-15)
_MOST_TERMS = cython.declare(cython.int, 100_000)


def away_from_zero(value: float) -> float:
    return value if fabs(value) > 1e-300 else 1e-300


def log_chi_square_tail(statistic: float, degrees: float) -> float:
    """By the incomplete gamma function: its series below the mean, and its continued fraction above."""
    if statistic <= 0 or degrees <= 0:
        return 0.0
    a, x = degrees / 2, statistic / 2
    front = a * log(x) - x - lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        for step in range(1, _MOST_TERMS):
            term *= x / (a + step)
            total += term
            if term < total * _PRECISION:
                break
        return log1p(-exp(front) * total)
    fraction = above = x + 1 - a
    below = 0.0
    for step in range(1, _MOST_TERMS):
        numerator, denominator = step * (a - step), x + 1 - a + 2 * step
        above = away_from_zero(denominator + numerator / above)
        below = 1 / away_from_zero(denominator + numerator * below)
        fraction *= above * below
        if fabs(above * below - 1) < _PRECISION:
            break
    return front - log(fraction)


def beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction that divides the incomplete beta function's leading term."""
    fraction = above = 1.0
    below = 0.0
    for step in range(1, _MOST_TERMS):
        half = step // 2
        numerator = (-(a + half) * (a + b + half) if step % 2 else half * (b - half)) * x
        numerator /= (a + step - 1) * (a + step)
        above = away_from_zero(1 + numerator / above)
        below = 1 / away_from_zero(1 + numerator * below)
        fraction *= above * below
        if fabs(above * below - 1) < _PRECISION:
            break
    return fraction


def log_f_tail(statistic: float, between: float, within: float) -> float:
    """`between` and `within` are the degrees of freedom."""
    if statistic <= 0 or between <= 0 or within <= 0:
        return 0.0
    a, b = within / 2, between / 2
    x, rest = within / (within + between * statistic), between * statistic / (within + between * statistic)
    front = lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(rest)
    if x < (a + 1) / (a + b + 2):
        return front - log(a * beta_fraction(a, b, x))
    return log1p(-exp(front) / (b * beta_fraction(b, a, rest)))
