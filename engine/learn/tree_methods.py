"""The classic tree methods. Each is a set of defaults over the one grower, and can be a member of an ensemble.

CART: Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees" (1984).
ID3: Quinlan, "Induction of decision trees" (1986). C4.5: Quinlan, "C4.5: Programs for Machine Learning" (1993).
CHAID: Kass, "An exploratory technique for investigating large quantities of categorical data" (1980).
"""

from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.leaf_budget import within_budget
from engine.learn.method import TREE_SPECS, Fit, Method
from engine.learn.settings import Settings
from engine.learn.single import fit_tree

_READS = ("base", *TREE_SPECS)


def _fit(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Fit:
    grown = fit_tree(data, settings, sample, progress)
    tree, remarks = (grown.tree, ()) if settings.max_leaves is None else within_budget(grown.tree, settings.max_leaves)
    return Fit(tree, grown.sizes if tree is grown.tree else None, (*grown.remarks, *remarks))


CART = Method(name="cart", title="CART", fit=_fit, reads=_READS)
ID3 = Method(
    name="id3",
    title="ID3",
    fit=_fit,
    reads=_READS,
    defaults={"criterion": "entropy", "branching": "multiway", "pruning": "none"},
    tasks=("classification",),
)
C45 = Method(
    name="c45",
    title="C4.5",
    fit=_fit,
    reads=_READS,
    defaults={
        "criterion": "gain_ratio",
        "branching": "multiway",
        "missing": "fractional",
        "pruning": "pessimistic",
        "c45_guards": True,
        "min_leaf": 2,
    },
    tasks=("classification",),
)
CHAID = Method(
    name="chaid",
    title="CHAID",
    fit=_fit,
    reads=_READS,
    defaults={
        "criterion": "chi_square",
        "branching": "merged",
        "discretise": "equal_frequency",
        "pruning": "none",
        "min_leaf": None,
    },
)
MEMBER_METHODS = {method.name: method for method in (CART, ID3, C45, CHAID)}
