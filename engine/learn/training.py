"""Training by any method: the one way in."""

from dataclasses import replace

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Indices
from engine.base.wording import quoted
from engine.data.dataset import Dataset
from engine.data.sample import class_totals, sample_for
from engine.learn.method import Fit
from engine.learn.methods import METHODS
from engine.learn.settings import Settings
from engine.model.census import with_design_effect
from engine.model.ensemble import Ensemble
from engine.model.focus import focus_named, with_focus

_LARGEST, _NARROWEST = 1e150, 1e-150


def fit(data: Dataset, settings: Settings, rows: Indices | None = None, progress: Progress | None = None) -> Fit:
    """Learn from `rows`, or from all of them."""
    _check_magnitude(data)
    sample = sample_for(data, rows)
    focus = focus_named(data.schema, settings.focus, class_totals(data, sample_for(data)))
    fitted = METHODS[settings.method].fit(data, settings, sample, progress or Progress())
    model = with_design_effect(fitted.model, data, sample) if isinstance(fitted.model, Ensemble) else fitted.model
    return replace(fitted, model=with_focus(model, focus))


def _check_magnitude(data: Dataset) -> None:
    """A tree holds the variance of a numeric target, so its square must be a number that 64 bits can hold."""
    name, low, high = quoted(data.schema.target.name), float(data.target.min()), float(data.target.max())
    if max(-low, high) > _LARGEST:
        raise CoppiceError(
            f"{name} has values as large as {max(-low, high):.0e}, and a target must stay within {_LARGEST:.0e}. "
            "Divide it by a power of ten, or leave out those rows if they stand for missing values."
        )
    if 0 < high - low < _NARROWEST:
        raise CoppiceError(
            f"The values of {name} differ by only {high - low:.0e}, and a target must span at least {_NARROWEST:.0e}. "
            "Multiply it by a power of ten."
        )
