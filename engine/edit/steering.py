"""Changing a tree by hand. Each change returns a new Tree, as ordinary as one that was grown."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Ints
from engine.base.wording import quoted
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.edit import keeping
from engine.learn.costs import AlteredPriors
from engine.learn.growing import BestSplit, Grower, columns_for
from engine.learn.guided.thresholds import round_bins
from engine.learn.leaf_budget import within_budget
from engine.learn.methods import METHODS
from engine.learn.recounting import followed
from engine.learn.settings import Settings
from engine.learn.single import fit_with, in_stable_order
from engine.learn.tree_methods import MEMBER_METHODS
from engine.learn.tree_settings import least_rows
from engine.model.questions import SPREAD, Question, Split
from engine.model.surgery import collapsed, grafted, reached
from engine.model.tree import Stop, Tree
from engine.splits.criteria import CLASSES, CRITERIA, NUMBERS
from engine.splits.params import HEAVIEST

APART = 1 << 20
"""In place of an interval: missing values get a branch of their own."""


@dataclass(frozen=True)
class Candidate:
    """A column's best split of a node. `split` is None if it has none."""

    column: int
    split: Split | None = None
    gain: float = math.nan
    log_p: float = math.nan
    handicap: float = 0.0
    """What was taken off the gain in ranking it, for the column's many values."""


class Workbench:
    """The rows and settings that a tree was grown with. Safe on any thread."""

    def __init__(self, data: Dataset, settings: Settings, sample: Sample) -> None:
        self._data, self._given = data, sample
        self._settings = replace(settings, method=settings.base)

    def rows_at(self, tree: Tree, node: int) -> Sample:
        sample, lineage = self._sample, tree.lineage(node)
        for parent, child in pairwise(lineage):
            split = tree.split(parent)
            branches = self._branches(split, sample)
            own = child - tree.first_child[parent]
            unanswered = tree.share[child] if split.missing == SPREAD else float(split.missing == own)
            sample = sample.scaled(np.where(branches < 0, unanswered, branches == own))
        return sample

    def candidates(self, tree: Tree, node: int, progress: Progress | None = None) -> list[Candidate]:
        """One for each column, the best first. A guided tree's have round thresholds."""
        progress = progress or Progress()
        rows, columns = self._priors.sample(self.rows_at(tree, node)), self._grower.allowed.tolist()
        found = dict(zip(columns, self._grower.best_splits(rows, columns, progress), strict=True))
        if METHODS[self._settings.method].has_guide:
            found = {column: self._rounded(best, rows, progress) for column, best in found.items()}
        has_handicap = self._grower.columns.params.handicap
        return [
            Candidate(column, best.split, best.gain, best.log_p, best.gain - best.merit if has_handicap else 0.0)
            if best.split
            else Candidate(column)
            for column, best in sorted(found.items(), key=lambda pair: -round(max(pair[1].merit, -1e9), 11))
        ]

    def split(self, tree: Tree, node: int, split: Split, places_blanks: bool = False) -> Tree:
        """If the node already splits on that column, what is below is kept and counted again; otherwise it is dropped.

        Branches that would get no rows are left out. If the split `places_blanks`, no surrogate overrules it.
        """
        if not tree.is_leaf[node] and split == tree.split(node):
            return tree
        rows = self._priors.sample(self.rows_at(tree, node))
        stump = self._stump(rows, Split(split.questions[:1], split.missing), places_blanks)
        if stump.n_nodes == 1:
            name = quoted(self._data.schema.columns[split.column].title)
            raise CoppiceError(f"That split of {name} sends all of this node's rows the same way.")
        [best] = self._grower.best_splits(rows, [split.column], Progress())
        if best.split == Split((stump.questions[0],), split.missing):
            # A split that the search would pick was one of many, and its score allows for that.
            gain, log_p = np.where(stump.is_leaf, np.nan, [[best.gain], [best.log_p]])
            stump = replace(stump, gain=gain, log_p=log_p)
        new, kept = grafted(tree, node, self._priors.undone(stump)), {node: node}
        if tree.column[node] == split.column:
            new, kept = self._with_subtrees(tree, new, node, rows)
        new = keeping.with_words(tree, new, node, kept)
        return keeping.with_expectations(tree, new, reached(new, ~new.is_leaf, node), kept)

    def split_at(
        self, tree: Tree, node: int, column: int, thresholds: Iterable[float], blanks: int | None = None
    ) -> Tree:
        """With no threshold, the rows that have a value are parted from those that don't.

        `blanks` is the interval that missing values join, from 0 for the lowest, or `APART`. With None,
        the method decides.
        """
        cuts = [float(threshold) for threshold in thresholds]
        if not all(map(math.isfinite, cuts)):
            raise CoppiceError("A threshold must be a number.")
        if cuts and self._data.has_levels[column]:
            raise CoppiceError(f"{quoted(tree.schema.columns[column].title)} holds categories. Put them in groups.")
        question = Question.cuts(column, cuts)
        if tree.column[node] == column and sorted(order := tree.split(node).questions[0].branches) == [
            *question.branches
        ]:
            question = replace(question, branches=order)  # a guided tree may have the higher values first
        if blanks is None or not cuts:
            return self._split_by(tree, node, question)
        branch = question.branches[blanks] if blanks < len(question.keys) else len(question.keys)
        return self.split(tree, node, Split((question,), branch), places_blanks=True)

    def split_groups(self, tree: Tree, node: int, column: int, groups: Sequence[Sequence[int]]) -> Tree:
        """`groups` hold level codes, and the code after the last level's stands for missing values.

        Missing values that are in no group go where the method sends them, and so does a level that is in none.
        """
        codes, described = [code for group in groups for code in group], tree.schema.columns[column]
        blank = len(described.levels)
        if not set(codes) - {blank} or len(set(codes)) < len(codes) or not set(codes) <= set(range(blank + 1)):
            raise CoppiceError(f"Put each value of {quoted(described.title)} in one group.")
        filled = [group for group in groups if set(group) - {blank}]
        question = Question.groups(column, [[code for code in group if code != blank] for group in filled])
        if blank not in codes:
            return self._split_by(tree, node, question)
        branch = next((place for place, group in enumerate(filled) if blank in group), len(filled))
        return self.split(tree, node, Split((question,), branch), places_blanks=True)

    def grow_on(self, tree: Tree, node: int, progress: Progress | None = None) -> Tree:
        """Grow and prune each leaf from the node down, as the settings say. `tree` itself if none of them splits."""
        progress, below = progress or Progress(), reached(tree, ~tree.is_leaf, node)
        # The settings that stopped the other leaves would stop them again.
        leaves = below[np.isin(tree.stop[below], (Stop.BY_HAND, Stop.PRUNED)) | tree.is_leaf[node]]
        grown = tree
        for done, leaf in enumerate(leaves[::-1].tolist()):  # last first: a graft renumbers only the nodes after it
            stage = progress.part(done / len(leaves), (done + 1) / len(leaves))
            budget = self._settings.max_leaves
            # The leaves share what is left of the budget. One that is asked to grow may always split once.
            n_leaves = budget and 1 + max((budget - grown.n_leaves) // (len(leaves) - done), 1)
            scion = self._grown(self.rows_at(tree, leaf), int(tree.depth[leaf]), n_leaves, stage)
            grown = grafted(grown, leaf, scion)
        if grown.n_nodes == tree.n_nodes:
            return tree
        kept = (
            {grown.node_at(tree.address(was)) or 0: was for was in below.tolist()} if tree.observed is not None else {}
        )
        return keeping.with_expectations(tree, grown, reached(grown, ~grown.is_leaf, node), kept)

    def bare_root(self) -> Tree:
        return self._priors.undone(self._stump(self._priors.sample(self._sample), None))

    def _rounded(self, best: BestSplit, rows: Sample, progress: Progress) -> BestSplit:
        """At the better of the round thresholds on either side. As it is, if neither leaves enough rows."""
        if best.split is None or (question := best.split.questions[0]).exact or len(question.keys) != 2:
            return best
        progress.check()
        cuts, options = self._round_thresholds[question.column], []
        above = bisect_left(cuts, question.keys[0])
        for cut in cuts[max(above - 1, 0) : above + 1]:
            split = Split((replace(question, keys=(cut, math.inf)),), best.split.missing)
            stump = self._stump(rows, split, places_blanks=True)
            if stump.n_children[0] == split.n_branches and stump.rows.min() >= self._min_leaf:
                gain, log_p = float(stump.gain[0]), float(np.maximum(stump.log_p[0], best.log_p))
                merit = best.merit + gain - best.gain if math.isnan(log_p) else -log_p
                options.append(BestSplit(merit, split, gain, log_p))
        return max(options, key=lambda it: it.gain, default=best)

    @cached_property
    def _round_thresholds(self) -> list[list[float]]:
        """For each column, those that the guided tree chooses among."""
        return [list(strip.thresholds.values()) for strip in round_bins(self._data, self._given, Progress())[0]]

    @cached_property
    def _min_leaf(self) -> float:
        return least_rows(self._settings.min_leaf, float(self._given.sizes.sum()))

    def _grown(self, rows: Sample, depth: int, max_leaves: int | None, progress: Progress) -> Tree:
        """By the tree's own method, for a node at that depth."""
        settings = self._settings
        if settings.method in MEMBER_METHODS:
            tree = fit_with(self._grower, self._priors, rows, progress, depth).tree
            return within_budget(tree, max_leaves)[0] if max_leaves else tree
        limits = {
            "max_leaves": max_leaves,
            "max_depth": settings.max_depth and max(settings.max_depth - depth, 0),
            "min_leaf": self._min_leaf,
        }
        model = METHODS[settings.method].fit(self._data, replace(settings, **limits), rows, progress).model  # type: ignore[arg-type]
        assert isinstance(model, Tree)
        return model

    @cached_property
    def _sample(self) -> Sample:
        return in_stable_order(self._data, self._settings, self._given)

    @cached_property
    def _priors(self) -> AlteredPriors:
        return AlteredPriors.of(self._data, self._settings, self._sample)

    @cached_property
    def _grower(self) -> Grower:
        columns = columns_for(self._data, self._settings, self._sample, Progress())
        return Grower(columns, self._settings, np.arange(len(self._data.ranks), dtype=np.int32), all_surrogates=True)

    @cached_property
    def _plain_grower(self) -> Grower:
        """One that looks for no surrogates."""
        if self._settings.missing != "surrogate":
            return self._grower
        settings = replace(self._settings, missing="value")
        return Grower(columns_for(self._data, settings, self._sample, Progress()), settings, self._grower.allowed)

    def _branches(self, split: Split, rows: Sample) -> Ints:
        """By the first question that answers, or -1."""
        branches = np.full(len(rows), -1, np.int32)
        for question in split.questions:
            branches = np.where(branches < 0, question.answer(self._data.column(question.column, rows.rows)), branches)
        return branches

    def _stump(self, rows: Sample, split: Split | None, places_blanks: bool = False) -> Tree:
        grower = self._plain_grower if places_blanks else self._grower
        return followed(grower, rows, 0, {0: split}.get, lambda *_: 1, Stop.BY_HAND, Progress())[0]

    def _with_subtrees(self, old: Tree, new: Tree, node: int, rows: Sample) -> tuple[Tree, dict[int, int]]:
        """`new` has bare branches at `node`. Each takes over the splits of the old branch that had most of its rows."""

        def branches_in(tree: Tree) -> Ints:
            branches = self._branches(tree.split(node), rows)
            return np.where(branches < 0, tree.missing[node], branches)

        def split_at(origin: int) -> Split | None:
            return None if old.is_leaf[origin] else old.split(origin)

        def below(origin: int, branch: int) -> int:
            return int(old.first_child[origin]) + branch

        origins = {}
        for branch, was in keeping.matching_branches(branches_in(old), branches_in(new), rows.sizes).items():
            child = int(new.first_child[node]) + branch
            own = self._priors.sample(self.rows_at(new, child))
            scion, origins[branch] = followed(
                self._grower, own, below(node, was), split_at, below, Stop.BY_HAND, Progress()
            )
            new = grafted(new, child, self._priors.undone(scion))
        kept = {node: node}
        for branch, sources in origins.items():
            kept |= zip(reached(new, ~new.is_leaf, int(new.first_child[node]) + branch).tolist(), sources, strict=True)
        return new, kept

    def _split_by(self, tree: Tree, node: int, question: Question) -> Tree:
        """Missing values go where the settings send them: as a value of their own, to the branch that gains most."""
        n_branches, policy = max(question.branches) + 1, self._settings.missing
        if n_branches == 1:
            return self.split(tree, node, Split((question,), 1))
        split = Split((question,), SPREAD if policy == "fractional" else HEAVIEST)
        rows = self._priors.sample(self.rows_at(tree, node))
        lowest, *used = np.unique(self._branches(split, rows)).tolist()
        if policy == "value" and lowest < 0 and used:
            if self._settings.branching == "multiway" and question.exact:
                return self.split(tree, node, Split((question,), n_branches))
            options = [Split((question,), branch) for branch in used]
            split = max(options, key=lambda option: self._stump(rows, option).gain[0])
        return self.split(tree, node, split)


def cut_back(tree: Tree, node: int) -> Tree:
    return collapsed(tree, np.arange(tree.n_nodes) != node, Stop.BY_HAND)


def annotate(tree: Tree, node: int, note: str) -> Tree:
    """An empty note removes the one that was there."""
    notes = {**tree.notes, int(node): note.strip()}
    return replace(tree, notes={at: text for at, text in notes.items() if text})


def gain_title(tree: Tree) -> str:
    """What `tree.gain` measures."""
    return CRITERIA[tree.criterion].gain_names[CLASSES if tree.schema.classifies else NUMBERS]
