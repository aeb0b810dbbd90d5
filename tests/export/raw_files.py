"""Files as people save them. A model that was grown on one must score that file's own raw text."""

import csv

import numpy as np
import pandas as pd
import pyreadstat

import engine

_DAYS = pd.date_range("2024-01-03", periods=24, freq="13D")
_STEPS = range(24)


def _with_gaps(texts, marker):
    return [marker if at % 8 == 3 else text for at, text in enumerate(texts)]


COLUMNS = {
    "true false": ["FALSE"] * 12 + ["TRUE"] * 12,
    "yes no": ["no", "No", "no ", "NO"] * 3 + ["Yes", "yes", "Yes", "Y"] * 3,
    "spellings": ["north", "North", "North ", "NORTH"] * 3 + ["South", "South", "south", "NULL"] * 3,
    "thousands": [f"{800 + 500 * at:,.2f}" for at in _STEPS],
    "whole thousands": [f"{800 + 500 * at:,}" for at in _STEPS],
    "dollars": [f"${at * 150 - 900:,.2f}" if at > 5 else f"(${900 - at * 150:,.2f})" for at in _STEPS],
    "euros": [f"{800 + 100.5 * at:,.2f} €".translate(str.maketrans(",.", ".,")) for at in _STEPS],
    "decimal comma": [f"{at * 0.37:.3f}".replace(".", ",") for at in _STEPS],
    "kilograms": [f"{50 + at * 1.5} kg" for at in _STEPS],
    "percent": [f"{3.5 + 1.1 * at:.1f}%" for at in _STEPS],
    "gaps": _with_gaps([str(at * 3 - 20) for at in _STEPS], "N/A"),
    "day first": _with_gaps(_DAYS.strftime("%d/%m/%Y"), "-"),
    "month first": [f"{day.month}/{day.day}/{day:%y}" for day in _DAYS],
    "dotted moments": list(_DAYS.strftime("%d.%m.%Y 08:15")),
    "month names": list(_DAYS.strftime("%d %b %Y")),
    "durations": [f"{at * 2}:{45 - at}" for at in _STEPS],
    "clock": [f"{(at // 2 + 6) % 12 + 1}:{15 + at % 2 * 30} {'AM' if at < 10 else 'PM'}" for at in _STEPS],
}
"""Each rises, so that a misread value gets another estimate."""
NAMES = [*COLUMNS, "spss codes"]


def grown_on(name, folder):
    """The model, the file's rows as text, and what the model says about them. The column is called x."""
    path = folder / f"{name}.{'csv' if name in COLUMNS else 'sav'}"
    if name in COLUMNS:
        texts = COLUMNS[name]
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("x", "y"), *zip(texts, _STEPS, strict=True)])
    else:
        texts = [text for text in ("1", "2", "3", "9") for _ in range(6)]
        pyreadstat.write_sav(
            pd.DataFrame({"x": np.array(texts, float), "y": np.arange(24.0)}),
            str(path),
            variable_value_labels={"x": {1: "Agree", 2: "Neutral", 3: "Disagree", 9: "Refused"}},
            missing_ranges={"x": [9]},
        )
    frame = engine.read_table(path).frame
    model = engine.train(frame, "y", pruning="none", min_leaf=1, min_split=2)
    assert model.n_leaves > 1
    return model, pd.DataFrame({"x": texts}), model.predict(frame).to_numpy()
