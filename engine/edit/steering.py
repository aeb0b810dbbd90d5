"""Changing a tree by hand. Each change returns a new Tree, as ordinary as one that was grown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import quoted
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.assembly import Assembly, level_below
from engine.learn.costs import AlteredPriors
from engine.learn.growing import Grower, columns_for
from engine.learn.settings import Settings
from engine.learn.single import fit_with, in_stable_order
from engine.learn.tree_settings import CRITERIA
from engine.model.questions import SPREAD, STAY, Question, Split
from engine.model.surgery import collapsed, grafted, reached
from engine.model.tree import Stop, Tree
from engine.splits.level import HEAVIEST, Answers, Level, Splits
from engine.splits.search import Search
from engine.splits.search_kernel import GAINLESS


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
            branches = Answers(Level.root(self._data, sample), Splits.of({0: split}, 1)).branches
            own = child - tree.first_child[parent]
            unanswered = tree.share[child] if split.missing == SPREAD else float(split.missing == own)
            sample = sample.scaled(np.where(branches < 0, unanswered, branches == own))
        return sample

    def candidates(self, tree: Tree, node: int, progress: Progress | None = None) -> list[Candidate]:
        """One for each column, the best first."""
        level = Level.root(self._data, self._priors.sample(self.rows_at(tree, node)))
        return self._candidates(level, self._grower.allowed, progress or Progress())

    def split(self, tree: Tree, node: int, split: Split) -> Tree:
        """Whatever was below the node is dropped. Branches that would get no rows are left out."""
        level = Level.root(self._data, self._priors.sample(self.rows_at(tree, node)))
        split = self._without_empty_branches(level, split)
        search = Search(self._grower.columns, level, self._grower.allowed, 1, Progress(), split.n_branches)
        [best] = self._candidates(level, np.array([split.column], np.int32), Progress())
        # A split that the search would pick was one of many, and its score allows for that.
        gain, log_p = (best.gain, best.log_p) if best.split == split else search.measure(0, split)
        assembly = Assembly(tree.schema, self._settings)
        answers = self._grower.answers(search, level, Splits.of({0: split}, 1))
        descent = assembly.add(answers, np.array([gain]), np.array([log_p]), np.zeros(1, np.int32))
        return grafted(tree, node, self._with_leaves(assembly, level_below(descent)))

    def split_at(self, tree: Tree, node: int, column: int, thresholds: Iterable[float]) -> Tree:
        """With no threshold, the rows that have a value are parted from those that don't."""
        cuts = [float(threshold) for threshold in thresholds]
        if not all(map(math.isfinite, cuts)):
            raise CoppiceError("A threshold must be a number.")
        if cuts and self._data.has_levels[column]:
            raise CoppiceError(f"{quoted(tree.schema.columns[column].name)} holds categories. Put them in groups.")
        return self._split_by(tree, node, Question.cuts(column, cuts))

    def split_groups(self, tree: Tree, node: int, column: int, groups: Sequence[Sequence[int]]) -> Tree:
        """`groups` hold level codes. A level that is in none goes where missing values do."""
        codes, described = [code for group in groups for code in group], tree.schema.columns[column]
        if not codes or len(set(codes)) < len(codes) or not set(codes) <= set(range(len(described.levels))):
            raise CoppiceError(f"Put each value of {quoted(described.name)} in one group.")
        return self._split_by(tree, node, Question.groups(column, [group for group in groups if len(group)]))

    def grow_on(self, tree: Tree, node: int, progress: Progress | None = None) -> Tree:
        """Grow and prune each leaf from the node down, as the settings say. `tree` itself if none of them splits."""
        progress, below = progress or Progress(), reached(tree, ~tree.is_leaf, node)
        # The settings that stopped the other leaves would stop them again.
        leaves = below[np.isin(tree.stop[below], (Stop.BY_HAND, Stop.PRUNED)) | tree.is_leaf[node]]
        grown = tree
        for done, leaf in enumerate(leaves[::-1].tolist()):  # last first: a graft renumbers only the nodes after it
            stage = progress.part(done / len(leaves), (done + 1) / len(leaves))
            scion = fit_with(self._grower, self._priors, self.rows_at(tree, leaf), stage, int(tree.depth[leaf])).tree
            grown = grafted(grown, leaf, scion)
        return grown if grown.n_nodes > tree.n_nodes else tree

    def bare_root(self) -> Tree:
        root = Level.root(self._data, self._priors.sample(self._sample))
        return self._with_leaves(Assembly(self._data.schema, self._settings), root)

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

    def _candidates(self, level: Level, columns: np.ndarray, progress: Progress) -> list[Candidate]:
        search = Search(self._grower.columns, level, columns, self._settings.threads, progress)
        merits = search.score(np.zeros(1, np.int32)).merits[0]
        candidates = []
        for place in np.argsort(-np.maximum(merits, -1e9).round(11), kind="stable"):
            progress.check()
            if merits[place] <= GAINLESS:
                candidates.append(Candidate(int(columns[place])))
                continue
            found = search.describe(np.zeros(1, np.int32), columns[place : place + 1])
            split = Split((found.questions[0],), int(found.missing[0]))
            gain, log_p = float(found.gains[0]), float(found.log_ps[0])
            handicap = gain - float(merits[place]) if self._grower.columns.rules.handicap else 0.0
            candidates.append(Candidate(split.column, split, gain, log_p, handicap))
        return candidates

    def _split_by(self, tree: Tree, node: int, question: Question) -> Tree:
        """Missing values go where the settings send them: as a value of their own, to the branch that gains most."""
        n_branches, policy = max(question.branches) + 1, self._settings.missing
        if n_branches == 1:
            return self.split(tree, node, Split((question,), 1))
        split = Split((question,), SPREAD if policy == "fractional" else HEAVIEST)
        level = Level.root(self._data, self._priors.sample(self.rows_at(tree, node)))
        answers = Answers(level, Splits.of({0: split}, 1))
        if policy == "value" and answers.n_unanswered[0] and answers.child_items.any():
            if self._settings.branching == "multiway" and question.exact:
                return self.split(tree, node, Split((question,), n_branches))
            search = Search(self._grower.columns, level, self._grower.allowed, 1, Progress(), n_branches)
            options = [Split((question,), branch) for branch in np.flatnonzero(answers.child_items).tolist()]
            split = max(options, key=lambda option: search.measure(0, option)[0])
        return self.split(tree, node, split)

    def _without_empty_branches(self, level: Level, split: Split) -> Split:
        question, missing = split.questions[0], HEAVIEST if split.missing == STAY else split.missing
        answers = Answers(level, Splits.of({0: Split((question,), missing)}, 1))
        used = set(np.flatnonzero(answers.child_items).tolist())
        used |= {missing} if used and missing >= 0 and answers.n_unanswered[0] else set()
        if len(used) < 2:
            name = quoted(self._data.schema.columns[question.column].name)
            raise CoppiceError(f"That split of {name} sends all of this node's rows the same way.")
        number = {branch: place for place, branch in enumerate(sorted(used))}
        pairs = [(key, number[it]) for key, it in zip(question.keys, question.branches, strict=True) if it in used]
        keys, branches = [key for key, _ in pairs], tuple(branch for _, branch in pairs)
        keys[-1] = keys[-1] if question.exact else math.inf
        missing = missing if missing < 0 else number.get(missing, HEAVIEST)
        return Split((replace(question, keys=tuple(keys), branches=branches),), missing)

    def _with_leaves(self, assembly: Assembly, level: Level) -> Tree:
        stop, blank = np.where(level.is_pure(), Stop.PURE, Stop.BY_HAND), np.full(level.n_nodes, np.nan)
        assembly.add(Answers(level, Splits.of({}, level.n_nodes)), blank, blank, stop.astype(np.int32))
        return self._priors.undone(assembly.tree())


def cut_back(tree: Tree, node: int) -> Tree:
    return collapsed(tree, np.arange(tree.n_nodes) != node, Stop.BY_HAND)


def annotate(tree: Tree, node: int, note: str) -> Tree:
    """An empty note removes the one that was there."""
    notes = {**tree.notes, int(node): note.strip()}
    return replace(tree, notes={at: text for at, text in notes.items() if text})


def gain_title(tree: Tree) -> str:
    """What `tree.gain` measures."""
    if tree.criterion == "chi_square":
        return "Chi-square" if tree.schema.classifies else "F"
    titles = {"entropy": "Information gain", "gain_ratio": "Gain ratio", "variance": "Variance removed"}
    return titles.get(tree.criterion, f"{CRITERIA[tree.criterion]} gain")
