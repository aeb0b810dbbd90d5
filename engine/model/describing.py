"""A model in a few words."""

from engine.base.wording import count
from engine.model.ensemble import Predictor
from engine.model.tree import Tree


def size_text(model: Predictor) -> str:
    return count(model.n_leaves, "leaf", "leaves") if isinstance(model, Tree) else count(len(model.members), "tree")
