"""Tables for tests: the bundled samples, and the reference tables where `../shared` is present."""

import json
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def shared_path(*parts):
    path = SHARED.joinpath(*parts)
    if not path.exists():
        pytest.skip("the shared reference material is absent")
    return path


def read_plain(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def sample(name):
    """play-tennis, loans, penguins or churn."""
    return read_plain(ROOT / "resources" / "samples" / f"{name}.csv")


def reference(name):
    """A reference table and its target."""
    target = json.loads(shared_path("reference", "scores.json").read_text())[name]["target"]
    return read_plain(shared_path("data", f"{name}.csv")), target
