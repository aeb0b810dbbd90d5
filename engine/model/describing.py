"""A model in a few words."""

from engine.base.wording import count
from engine.model.ensemble import Predictor
from engine.model.tree import Tree


def size_text(model: Predictor) -> str:
    return count(model.n_leaves, "leaf", "leaves") if isinstance(model, Tree) else count(len(model.members), "tree")


def rule_text(model: Predictor) -> str:
    """Such as "by sum". Empty if there is no rule to choose."""
    return "" if isinstance(model, Tree) or not model.rules else f"by {model.rule_title.lower()}"
