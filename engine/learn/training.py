"""Training by any method: the one way in."""

from dataclasses import replace

from engine.base.progress import Progress
from engine.base.views import Indices
from engine.data.dataset import Dataset
from engine.data.sample import class_totals, sample_for
from engine.learn.method import Fit
from engine.learn.methods import METHODS
from engine.learn.settings import Settings
from engine.model.focus import focus_named, with_focus


def fit(data: Dataset, settings: Settings, rows: Indices | None = None, progress: Progress | None = None) -> Fit:
    """Learn from `rows`, or from all of them."""
    sample = sample_for(data, rows)
    focus = focus_named(data.schema, settings.focus, class_totals(data, sample_for(data)))
    fitted = METHODS[settings.method].fit(data, settings, sample, progress or Progress())
    return replace(fitted, model=with_focus(fitted.model, focus))
