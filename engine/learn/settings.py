"""Every setting with its value."""

from dataclasses import dataclass

from engine.base.specs import setting
from engine.learn.ensemble_settings import EnsembleSettings
from engine.learn.task_settings import TaskSettings
from engine.learn.tree_settings import TreeSettings


@dataclass(frozen=True, kw_only=True)
class Settings(TaskSettings, EnsembleSettings, TreeSettings):
    """Make one with `methods.resolve`."""

    method: str = "cart"
    base: str = setting(
        "cart",
        "choice",
        "Method",
        "Guided makes a few steady segments with round thresholds. CART grows as far as helps. ID3 and C4.5 give each "
        "value its own branch. CHAID makes segments that differ significantly.",
    )
    """The tree method: `method` itself, or that of an ensemble's members."""

    @property
    def is_ensemble(self) -> bool:
        return self.method != self.base
