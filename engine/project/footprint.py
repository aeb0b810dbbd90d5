"""The memory that a whole job will take: the model, the models of its folds, and its score."""

from dataclasses import replace

from engine.base import cache, memory
from engine.base.parallel import thread_count
from engine.base.progress import Progress
from engine.base.views import Indices
from engine.data.dataset import Dataset
from engine.evaluate.folds import trees_of
from engine.evaluate.measuring import MOST_TALLIED
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn import training
from engine.learn.methods import METHODS
from engine.learn.settings import Settings
from engine.learn.tree_settings import least_rows
from engine.model.ensemble import Predictor, tree_bytes

_BYTES_PER_ROW = 100
"""What each growing tree takes for a row."""
_BYTES_PER_NODE, _BYTES_PER_OUTPUT = 400, 24
"""At most."""
_MARGIN = 1.15
"""For working arrays, and for what the allocator keeps."""
_USUAL_LEAVES = 31
_USUAL_ROUNDS = 200
"""Early stopping seldom goes past this."""


def require_room_to_grow(
    data: Dataset, settings: Settings, rows: Indices, testing: ValidationPlan | None, n_tested: int, progress: Progress
) -> None:
    """Refuse to learn from `rows` unless that fits in the free memory, with the `testing` on `n_tested` rows after it.

    If even the largest possible trees would fit, nothing more is done. Otherwise one tree is grown to see its size.
    """

    def job(each_round: float) -> float:
        model = each_round * _n_rounds(settings)
        rest = _while_growing(data, settings, each_round) + _testing(data, settings, model, testing, n_tested)
        return _MARGIN * (model + rest)

    if memory.fits(job(_most_per_round(settings, len(rows), data.schema.n_outputs))):
        return
    memory.require_memory(job(0), _advice(settings, testing))
    pilot = replace(settings, n_trees=1, quorum=None, early_stopping=False)
    if not settings.is_ensemble and settings.pruning == "cost_complexity":
        pilot = replace(pilot, pruning="none")  # the sizes keep the whole tree
    sample = training.fit(data, pilot, rows, progress.part(0, 1, "Estimating the memory")).model
    memory.require_memory(job(_bytes_of(sample)), _advice(settings, testing))


def require_room_to_score(
    data: Dataset, settings: Settings, model: Predictor, testing: ValidationPlan, n_tested: int
) -> None:
    """For a model that is already in memory."""
    memory.require_memory(_testing(data, settings, _bytes_of(model), testing, n_tested), _advice(settings, testing))


def _most_per_round(settings: Settings, n_rows: int, n_outputs: int) -> float:
    method = METHODS[settings.method]
    if method.is_ensemble and method.heeds("max_leaves"):  # a small tree for each class
        return n_outputs * 2 * min(settings.max_leaves or _USUAL_LEAVES, n_rows) * _BYTES_PER_NODE
    n_trees, n_leaves = 1, n_rows / least_rows(settings.min_leaf, n_rows)
    if method.heeds("members"):  # each has its own method's limits
        n_trees, n_leaves = len(settings.members), n_rows
    return n_trees * 2 * n_leaves * (_BYTES_PER_NODE + _BYTES_PER_OUTPUT * n_outputs)


def _bytes_of(model: Predictor) -> int:
    return sum(map(tree_bytes, trees_of(model)))


def _n_rounds(settings: Settings) -> int:
    method = METHODS[settings.method]
    n_rounds = settings.n_trees if method.heeds("n_trees") else 1
    return min(n_rounds, _USUAL_ROUNDS) if method.heeds("early_stopping") and settings.early_stopping else n_rounds


def _while_growing(data: Dataset, settings: Settings, each_round: float) -> float:
    return min(thread_count(settings.threads), 8) * (_BYTES_PER_ROW * data.n_rows + each_round)


def _testing(data: Dataset, settings: Settings, model: float, testing: ValidationPlan | None, n_tested: int) -> float:
    if testing is None:
        return 0
    n_cells = n_tested * data.schema.n_outputs
    # Every row's chances, and an ensemble's six tallies of them, are held twice while they are joined.
    score = 16 * n_cells * (7 if METHODS[settings.method].takes_rule and n_cells <= MOST_TALLIED else 1)
    if testing.validation != "kfold":
        return score
    # A fold's model is let go only once the next is there, and the cache keeps earlier ones while they fit.
    fold = model * (1 - 1 / testing.folds)
    return score + 2 * fold + (min(cache.MOST_BYTES, (testing.folds - 2) * fold) if fold < cache.MOST_BYTES else 0)


def _advice(settings: Settings, testing: ValidationPlan | None) -> str:
    smaller = "fewer trees, a depth limit" if METHODS[settings.method].heeds("n_trees") else "a depth limit"
    held_out = ", or test on held-out rows" if testing and testing.validation == "kfold" else ""
    return f"Use {smaller}, more rows per leaf or fewer classes{held_out}."
