"""A model in a few words."""

from engine.base.wording import count
from engine.model.ensemble import Ensemble, Predictor
from engine.model.tree import Tree


def size_text(model: Predictor) -> str:
    return count(model.n_leaves, "leaf", "leaves") if isinstance(model, Tree) else count(len(model.members), "tree")


def member_note(ensemble: Ensemble) -> str:
    """Why one member's figures are not those of the table."""
    if ensemble.adds_steps:
        return "Its figures are steps that correct the trees before it, not predictions."
    if ensemble.method == "adaboost":
        return "Rows that earlier trees got wrong count for more in its figures."
    if ensemble.method in ("forest", "bagging"):
        return "Its figures come from a random draw of the rows."
    return "The ensemble may decide otherwise."


def rule_text(model: Predictor) -> str:
    """Such as "by sum". Empty if there is no rule to choose."""
    return "" if isinstance(model, Tree) or not model.rules else f"by {model.rule_title.lower()}"
