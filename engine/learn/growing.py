"""Grows one tree, unpruned. The work is a single call of `growth_kernel`, which does not hold the GIL."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import NamedTuple

from engine.base.progress import Progress
from engine.base.views import Ints
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.growth_kernel import Growth
from engine.learn.method import TREE_SPECS
from engine.learn.settings import Settings
from engine.learn.tree_settings import least_rows
from engine.model.questions import Split
from engine.model.sparse_tree import SparseTree
from engine.model.tree import Tree
from engine.splits.columns import Columns, learn_columns
from engine.splits.params import SplitParams


def columns_for(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Columns:
    """What the searches need to know of the settings and of these training rows."""
    chosen = {field.name: getattr(settings, field.name) for field in fields(SplitParams)}
    chosen["handicap"] = settings.handicap and TREE_SPECS["handicap"].applies(settings)
    chosen["min_leaf"] = least_rows(settings.min_leaf, float(sample.sizes.sum()))
    return learn_columns(data, sample, SplitParams(**chosen), progress)


class BestSplit(NamedTuple):
    merit: float
    """What columns are ranked by: the gain less any handicap or, for a test, minus the log p-value."""
    split: Split | None
    gain: float
    log_p: float


@dataclass(frozen=True, eq=False)
class Grower:
    columns: Columns
    settings: Settings
    allowed: Ints
    """The columns that may be split on."""
    columns_per_node: int | None = None
    all_surrogates: bool = False
    """Otherwise a split gets surrogates only if its column has missing values, which spares a second scan."""
    is_sparse: bool = False
    """Whether its trees keep only the classes that each node holds."""

    @property
    def unseen_stays(self) -> bool:
        return self.settings.base in ("id3", "c45") and self.settings.missing != "surrogate"

    def grow(self, sample: Sample, progress: Progress, depth: int = 0, seed: int | None = None) -> Tree:
        """Split each node by its best column until a stopping rule holds. `depth` is that of the node with `sample`."""
        with self.opened(sample, progress, depth) as growth:
            growth.grow(self.settings.seed if seed is None else seed)
            progress.update(1)
            return self.tree_of(growth)

    def best_splits(self, sample: Sample, columns: Iterable[int], progress: Progress) -> list[BestSplit]:
        """The best split of all these rows on each of `columns`."""
        found = []
        with self.opened(sample, progress.silent()) as growth:
            for column in columns:
                progress.check()
                found.append(BestSplit(*growth.best_on(column)))
        return found

    @contextmanager
    def opened(self, sample: Sample, progress: Progress, depth: int = 0) -> Iterator[Growth]:
        """A kernel of this thread's own, with the root open. One that was interrupted is not used again."""
        progress.update(0)
        try:
            growth = self.columns.idle_kernels.pop()
        except IndexError:
            growth = Growth(self.columns)
        growth.begin(self, sample, progress, depth)
        yield growth
        self.columns.idle_kernels.append(growth)

    def tree_of(self, growth: Growth) -> Tree:
        schema, criterion = self.columns.data.schema, self.settings.criterion
        make = SparseTree.of if self.is_sparse else Tree
        return make(schema=schema, criterion=criterion, unseen_stays=self.unseen_stays, **growth.arrays(self.is_sparse))
