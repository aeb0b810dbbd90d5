"""What a tree found, and the sentences that say so. Nothing is claimed that the rows do not bear out."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from engine.base.views import Indices
from engine.base.wording import percent
from engine.drawing.options import TreeOptions
from engine.drawing.tree.summary import strongest_predictors
from engine.evaluate.segments.table import GainsTable
from engine.model.focus import reads_as_yes
from engine.model.node_rates import node_rates, own_values
from engine.model.rates import SMALL
from engine.model.segments import Segments
from engine.model.tree import STOP_REASONS, Stop, Tree

_NOTABLE = ((2.0, 0.75), (1.5, 0.25), (1.0, 0.0))
"""So many times the odds of all the rows, or standard deviations above their mean. The first to pick enough counts."""
_ENOUGH = 0.1
"""As a share of the rows."""
_EVENTS = frozenset(
    {"attrition", "cancellation", "churn", "claim", "conversion", "default", "fraud", "purchase", "renewal", "turnover"}
)
_NUMBER_WORDS = (
    "No",
    "One",
    "Two",
    "Three",
    "Four",
    "Five",
    "Six",
    "Seven",
    "Eight",
    "Nine",
    "Ten",
    "Eleven",
    "Twelve",
)


class Finding:
    def __init__(self, tree: Tree, options: TreeOptions) -> None:
        self.tree, self.options = tree, options
        self.rates = node_rates(tree)
        self.unit = options.unit.strip() or "rows"
        self.target = tree.schema.target.title
        self.label = "" if tree.focus is None else tree.schema.classes[tree.focus]
        self.is_mix = tree.schema.classifies and tree.focus is None
        """Whether all the classes are of interest."""
        self.unseen = options.validation if options.validation and options.validation.is_unseen else None

    @property
    def cases(self) -> str:
        """What the rows of the class of interest are called."""
        if self.options.cases.strip():
            return self.options.cases.strip()
        if reads_as_yes(self.label) and self.target.casefold() in _EVENTS:
            return f"the {self.target.casefold()} cases"
        return f"the “{self.label}” ones" if self._label_says_it else f"those with {self.target} = {self.label}"

    @property
    def measure(self) -> str:
        """The heading of the rates."""
        if not self.tree.schema.classifies:
            return "Average"
        if self.is_mix:
            return "Its share"
        return capitalised(self.label) if self._label_says_it else "Rate"

    @property
    def scale_title(self) -> str:
        if not self.tree.schema.classifies:
            return f"Average {self.target}"
        return capitalised(
            self.target if self.label.casefold() in ("", self.target.casefold()) else f"{self.target} is {self.label}"
        )

    @cached_property
    def held_up(self) -> bool:
        """False if it was tested on unseen rows, and did no better there than chance might."""
        test = self.unseen
        return test is None or test.lead_over_baseline > 0 or (test.classifies and test.clear_auc is not None)

    @cached_property
    def notable(self) -> Indices:
        """The leaves that matter, highest first: surely above all the rows' rate and, if any are, well above it."""
        segments = Segments.of(self.tree)
        rates = segments.rates
        above = (rates.low > rates.overall) & ~rates.is_small & (self.held_up and not self.is_mix)
        if not above.any() and self.unseen and self.held_up and not self.is_mix:
            above = rates.low > rates.overall  # small segments, which unseen rows have borne out
        for odds, spreads in _NOTABLE:
            if self.tree.schema.classifies:
                far = above & (rates.rate * (1 - rates.overall) >= odds * rates.overall * (1 - rates.rate))
            else:
                far = above & (rates.rate >= rates.overall + spreads * np.sqrt(max(self.tree.variance[0], 0)))
            if rates.share[far].sum() >= _ENOUGH or rates.captured[far].sum() >= 3 * _ENOUGH:
                break
        return segments.nodes[far]

    @property
    def title(self) -> str:
        tree, rates, unit = self.tree, self.rates, self.unit
        if tree.n_leaves == 1:
            if tree.stop[0] in (Stop.NOT_SIGNIFICANT, Stop.NO_GAIN, Stop.NO_SPLIT):
                return f"No column explains {self.target} better than chance"
            return f"This tree finds no segments that differ in {self.target}"
        if not self.held_up:
            return f"These segments may be chance: they did not clearly hold on unseen {unit}"
        if self.is_mix:
            right = self.unseen.score if self.unseen else float(rates.share[tree.leaves] @ rates.rate[tree.leaves])
            whose = f"unseen {unit}" if self.unseen else f"these {unit}"
            return f"{_segments(tree.n_leaves)} get {self.target} right for {percent(right)} of {whose}"
        if not tree.schema.classifies:
            low, high = self._extremes
            return f"Average {self.target} runs from {low} to {high} across {_segments(tree.n_leaves).lower()}"
        if not len(self.notable):
            large = f" of {SMALL} or more {unit}" if rates.is_small[tree.leaves].any() else ""
            return f"No segment{large} stands clearly above the overall rate of {self.figure(rates.rate[0])}"
        share, captured = (percent(float(it[self.notable].sum())) for it in (rates.share, rates.captured))
        holds = "holds" if len(self.notable) == 1 else "hold"
        return f"{_segments(len(self.notable))} {holds} {share} of {unit} and {captured} of {self.cases}"

    @property
    def subtitle(self) -> str:
        tree, overall = self.tree, self.figure(self.rates.rate[0])
        everyone = f"{tree.rows[0]:,.0f} {self.unit}"
        rest = STOP_REASONS[Stop(tree.stop[0])] if tree.n_leaves == 1 else strongest_predictors(tree, self.unseen)
        if not tree.schema.classifies:
            return f"The average of {everyone} is {overall}. {rest}".strip()
        if self.is_mix:
            shares = own_values(tree)[0]
            commonest = f"{tree.schema.classes[int(shares.argmax())]}, with {percent(float(shares.max()))}"
            return f"Among {everyone}, the commonest is {commonest}. {rest}".strip()
        start = f"{capitalised(self.target)} is {self.label} for {overall} of {everyone}"
        start = f"{overall} of {everyone} are “{self.label}”" if self._label_says_it else start
        return (
            f"{start}. {rest}" if tree.n_leaves == 1 else "{}: from {} to {} by segment.".format(start, *self._extremes)
        )

    @property
    def on_new_rows(self) -> str:
        """What to expect of new rows, and how the tree did on rows that it had not seen."""
        tree, rates, test = self.tree, self.rates, self.unseen
        if tree.n_leaves == 1:
            return ""
        expected = ""
        if len(self.notable):
            top = self.notable[0]
            expected = f"On new {self.unit}, expect about {self.figure(rates.expected[top], roughly=True)} in segment "
            expected += f"{tree.leaf_number[top]}. "
        if test is None:
            return f"{expected}The segments have not been tested on unseen {self.unit}."
        if not test.classifies:
            outcome = f"the tree explained {percent(max(np.nan_to_num(test.number_scores.r2), 0))} of the variation"
        elif tree.focus is None:
            outcome = (
                f"{percent(test.score)} were right, against {percent(test.baseline_score)} for always the commonest"
            )
        elif (ranking := test.ranking(tree.focus)).is_defined:
            share = float(rates.share[self.notable].sum()) or 0.2
            found = float(ranking.gains(np.array([share]))[0])
            outcome = f"the top {percent(share)} held {percent(found)} of {self.cases}"
        else:
            outcome = f"there were too few of {self.cases} to check the rates"
        how = {"kfold": "cross-validated", "holdout": "held out", "test_file": "a test file"}.get(test.method)
        return f"{expected}Among unseen {self.unit} ({how or test.source}), {outcome}."

    def figure(self, rate: float, roughly: bool = False) -> str:
        """A rate or a mean as the table of segments writes it, without digits that tell no segments apart."""
        span = float(np.ptp(self.rates.rate[self.tree.leaves]))
        if not self.tree.schema.classifies and 0 < span < math.inf:
            decimals = 2 - math.floor(math.log10(span))
            rate = round(float(rate), decimals if roughly else max(decimals, 0)) + 0.0
        return self._write_rate(float(rate))

    @cached_property
    def _write_rate(self) -> Callable[[float], str]:
        return GainsTable.of(self.tree).write_rate

    @property
    def _extremes(self) -> tuple[str, str]:
        rates = self.rates.rate[self.tree.leaves]
        return self.figure(rates.min()), self.figure(rates.max())

    @property
    def _label_says_it(self) -> bool:
        """As "bad" or "Remote" does, and "no", "2" or "B" does not."""
        word = self.label.casefold()
        is_word = sum(map(str.isalpha, word)) > 2 and len(word) <= 24
        return is_word and not reads_as_yes(word) and word not in ("false", "none", "nein", "non", "negative", "absent")


def capitalised(text: str) -> str:
    """Unless its first word has capitals of its own, as "pH" has."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _segments(n: int) -> str:
    return f"{_NUMBER_WORDS[n] if n < len(_NUMBER_WORDS) else n} segment{'s' * (n != 1)}"
