"""The settings under the headings that the window and the manual give them."""

from engine.base.specs import Spec, specs_of
from engine.learn.ensemble_settings import EnsembleSettings
from engine.learn.methods import SPECS

_ORDER = ("Ensemble", "Stopping", "Splits", "Empty cells", "Pruning", "Target", "Other")
# A setting that is not named here joins the group of the one declared before it.
_GROUP_STARTS = {
    "criterion": "Splits",
    "min_gain": "Stopping",
    "branching": "Splits",
    "missing": "Empty cells",
    "c45_guards": "Splits",
    "pruning": "Pruning",
    **dict.fromkeys([*specs_of(EnsembleSettings), "base"], "Ensemble"),
    "task": "Target",
    "group_copies": "Other",
}


def setting_groups() -> dict[str, list[Spec]]:
    groups: dict[str, list[Spec]] = {title: [] for title in _ORDER}
    title = "Other"
    for name, spec in SPECS.items():
        title = _GROUP_STARTS.get(name, title)
        groups[title].append(spec)
    return groups
