"""Tables that strain the window. At a `scale` of 1 they have their full size. Each one's target is "y"."""

import numpy as np
import pandas as pd

from tests.evaluate.cases import signal_table


def wide(scale):
    frame = signal_table(max(int(1000 * scale), 60))
    noise = np.random.default_rng(0).normal(size=(len(frame), int(5000 * scale))).round(2)
    return pd.concat([pd.DataFrame(noise).add_prefix("x"), frame], axis=1)


def many_values(scale):
    """Each value of `shop` has a few rows, and part of the signal."""
    n_values, random = int(50_000 * scale), np.random.default_rng(0)
    frame, shops = signal_table(4 * n_values), random.permutation(4 * n_values) % n_values
    frame.loc[shops % 3 == 0, "y"] = "c000"
    return frame.assign(shop=[f"shop {shop}" for shop in shops])


def many_classes(scale):
    return signal_table(max(int(20_000 * scale), 120), max(int(200 * scale), 25))


def gaps_and_infinities(scale, n_classes=2):
    frame = signal_table(max(int(5000 * scale), 80), n_classes)
    frame.loc[::7, "strong"], frame.loc[1::7, "strong"], frame.loc[2::7, "strong"] = np.inf, -np.inf, np.nan
    frame.loc[::5, "kind"] = None
    frame.loc[::11, "y"] = None if n_classes else np.inf
    return frame.assign(nothing=np.nan, endless=np.inf, huge=frame["noise"] * 1e300)


def infinite_target(scale):
    return gaps_and_infinities(scale, 0)


def awkward_names(scale):
    frame = signal_table(max(int(5000 * scale), 90), 3).rename(columns={"strong": "$10_$20 & <b>x</b>", "kind": "=1+1"})
    labels = {"c000": "_O'Neil", "c001": "東京\nR&D", "c002": "<15.75 " + "long " * 30}
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.index % 400, "D")
    return frame.assign(day=days, times=1 + frame.index % 3, y=frame["y"].map(labels))


STRAINS = (wide, many_values, many_classes, gaps_and_infinities, infinite_target, awkward_names)


def write(strain, scale, folder):
    path = folder / f"{strain.__name__}.csv"
    strain(scale).to_csv(path, index=False)
    return path
