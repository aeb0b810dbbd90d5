"""Loans whose risk rises with their rate, their term and their region. Two columns have blanks."""

import numpy as np
import pandas as pd


def loans(n=1500):
    rng = np.random.default_rng(0)
    rate, term = rng.uniform(5, 25, n).round(1), rng.integers(1, 60, n).astype(float)
    region = rng.choice(["north", "south", "west"], n).astype(object)
    risk = 0.05 + 0.45 * (rate > 14.7) + 0.2 * (term > 30) + 0.2 * (region == "west")
    rate[rng.random(n) < 0.05], region[rng.random(n) < 0.05] = np.nan, None
    return pd.DataFrame(
        {"rate": rate, "term": term, "region": region, "y": np.where(rng.random(n) < risk, "bad", "ok")}
    )


LOANS = loans()
