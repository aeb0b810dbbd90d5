"""The steps from an ensemble's inputs to its outputs and its decision, as `export/combining.py` describes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.export.combining import HALF, Combining, Decision, Link, Member, Pool, Term
from engine.export.sql.steps import Steps, case, indented, summed, within
from engine.export.sql.trees import Tests, TreeWriter, lookup
from engine.model.tree import TIE

# A batch of members is added up before the next is begun, so that no step and no expression passes a limit.
_BATCH_COLUMNS, _BATCH_NODES = 400, 12_000
_FEW = 6


class Arithmetic:
    def __init__(self, steps: Steps) -> None:
        self._steps, self._sql = steps, steps.dialect

    def best(self, values: Sequence[str], gains: Floats | None, name: str = "best") -> str:
        """The index of the first best of the values, or of the values times `gains`."""
        merits = self.merits(values, gains, name)
        top = self._steps.define(name, "merit", self.largest(merits))
        ties = [(f"{merit} >= {top} - {TIE}", str(at)) for at, merit in enumerate(merits)]
        return self._steps.define(name, "class", case(ties))

    def merits(self, values: Sequence[str], gains: Floats | None, name: str) -> Sequence[str]:
        if gains is None:
            return values
        sums = (self.weighed(values, column) for column in gains.T.tolist())
        return [self._steps.define(name, f"merit_{at}", code) for at, code in enumerate(sums)]

    def weighed(self, values: Sequence[str], weights: Sequence[float]) -> str:
        terms = [f"{it} * {self._sql.figure(weight)}" for it, weight in zip(values, weights, strict=True) if weight]
        return summed(terms, " ") if terms else self._sql.double("0")

    def largest(self, values: Sequence[str]) -> str:
        return self._extreme(values, "GREATEST", ">=") or "-" + self.least_where([f"-{it}" for it in values], "1 = 1")

    def smallest(self, values: Sequence[str]) -> str:
        return self._extreme(values, "LEAST", "<=") or self.least_where(values, "1 = 1")

    def _extreme(self, values: Sequence[str], function: str, sign: str) -> str | None:
        if len(values) > 1 and self._sql.has_greatest:
            return self._sql.call(function, *values)
        if len(values) > _FEW:
            return None
        beats = (" AND ".join(f"{it} {sign} {other}" for other in values[at + 1 :]) for at, it in enumerate(values))
        return case(zip(beats, values[:-1], strict=False), values[-1])

    def reaching(self, values: Sequence[str], weights: Sequence[float], share: float) -> str:
        """The least value at which the weights of those up to it reach `share`."""
        figure, pairs = self._sql.figure, zip(values, weights, strict=True)
        total = summed([f"CASE WHEN {it} <= term THEN {figure(weight)} ELSE 0 END" for it, weight in pairs])
        return self.least_where(values, f"\n{indented(total)}\n  >= {figure(share)}")

    def least_where(self, values: Sequence[str], test: str) -> str:
        whole, each, gap = self._sql.terms
        return self._sql.least.format(terms=whole.format(gap.join(map(each.format, values))), test=test)


class EnsembleWriter:
    def __init__(self, steps: Steps, tests: Tests, combining: Combining, progress: Progress) -> None:
        self._steps, self._sql, self._tests, self._how = steps, steps.dialect, tests, combining
        self._progress, self._maths = progress, Arithmetic(steps)
        self._places: dict[Member, str] = {}
        self._numbers = {member: at for at, member in enumerate(combining.members, 1)}

    def outputs(self) -> tuple[list[str], str]:
        """The probabilities and the index of the class, which is NULL for a rejected row; or the estimate alone."""
        how, steps, maths = self._how, self._steps, self._maths
        scores, means = self._sums() if how.pool is Pool.SUM else (self._pooled(), [])
        steps.begin("answers", _LINKS[how.link] + _DECISIONS[how.decision])
        outputs = self._linked(scores)
        if how.decision is Decision.ESTIMATE:
            return outputs, ""
        if how.decision is Decision.BEST:
            return outputs, maths.best(outputs, how.gains)
        if how.decision is Decision.MAJORITY:
            enough = [(f"{it} >= {how.quorum}", str(at)) for at, it in enumerate(scores)]
            return outputs, steps.define("best", "class", case(enough))
        most, merits = steps.define("most", "votes", maths.largest(scores)), maths.merits(means, how.gains, "mean")
        leaders = [
            steps.define("leader", str(at), f"CASE WHEN {votes} = {most} THEN {merit} ELSE -2 END")
            for at, (votes, merit) in enumerate(zip(scores, merits, strict=True))
        ]
        return outputs, maths.best(leaders, None)

    def _sums(self) -> tuple[list[str], list[str]]:
        """The scores, and the means of the members' outputs if those break ties."""
        how, sql, steps = self._how, self._sql, self._steps
        scores = [sql.double(sql.figure(it)) for it in how.start]
        means = [sql.double("0")] * len(scores) * (how.decision is Decision.PLURALITY)
        for batch in self._batches():
            numbers = f"{self._numbers[batch[0]]} to {self._numbers[batch[-1]]}"
            steps.begin("trees", f"Trees {numbers}. " + _TERMS[how.term] * (len(scores) > 1))
            terms, outputs = [[it] for it in scores], [[it] for it in means]
            for member in batch:
                for slot, term in zip(member.slots, self._terms(member), strict=True):
                    terms[slot].append(term)
                for own, output in zip(outputs, self._outputs(member) if means else (), strict=True):
                    own.append(f"{output} / {len(how.members)}")
            steps.begin("scores", f"The sums, with the terms of trees {numbers}.")
            scores = [steps.define("score", str(at), summed(it)) for at, it in enumerate(terms)]
            means = [steps.define("mean", str(at), summed(it)) for at, it in enumerate(outputs)]
        return scores, means

    def _batches(self) -> Iterator[list[Member]]:
        batch: list[Member] = []
        n_columns = n_nodes = 0
        for member in self._how.members:
            width = (3 + member.tree.n_nodes // 50) * len(member.slots) if member.routes.spreads else 1
            n_columns, n_nodes = n_columns + width, n_nodes + member.tree.n_nodes
            if batch and (n_columns > _BATCH_COLUMNS or n_nodes > _BATCH_NODES):
                yield batch
                batch, n_columns, n_nodes = [], width, member.tree.n_nodes
            batch.append(member)
        yield batch

    def _pooled(self) -> list[str]:
        how, steps, maths, n_members = self._how, self._steps, self._maths, len(self._how.members)
        within(n_members, self._sql.most_columns, "columns")
        steps.begin("trees", "The trees.")
        terms = [self._terms(member) for member in how.members]
        if how.stacker is not None:
            steps.begin("members", "What each tree says.")
            said = [it for own in terms for it in own]
            names = {at: steps.define("member", f"output_{at}", said[at]) for at in how.stacker.columns}
            steps.begin("stacker", "The tree that combines them.")
            writer = TreeWriter(steps, Tests(self._sql, how.stacker.columns, names), how.stacker, "stacker")
            place = steps.define("stacker", "leaf", writer.descent())
            figures = how.stacker.tree.value[how.stacker.outcomes].T.tolist()
            return [steps.define("score", str(at), writer.blend(place, it)) for at, it in enumerate(figures)]
        scores = []
        for slot, codes in enumerate(zip(*terms, strict=True)):
            steps.begin("pooled", f"What each tree says of output {slot + 1}, and {_POOLS[how.pool]}.")
            values = [steps.define(f"tree {at}", f"says_{slot}", it) for at, it in enumerate(codes, 1)]
            if how.pool is Pool.WEIGHTED_MEDIAN:
                total = sum(how.median_weights)
                score = maths.reaching(values, [it / total for it in how.median_weights], HALF)
            elif how.pool is Pool.MEDIAN:
                ranks = sorted({(n_members + 1) // 2, n_members // 2 + 1})
                middle = [
                    steps.define("middle", str(slot), maths.reaching(values, [1] * n_members, it)) for it in ranks
                ]
                score = f"({' + '.join(middle)}) / {len(middle)}"
            else:
                score = maths.smallest(values) if how.pool is Pool.MIN else maths.largest(values)
            scores.append(steps.define("score", str(slot), score))
        return scores

    def _terms(self, member: Member) -> list[str]:
        how, sql, routes = self._how, self._sql, member.routes
        self._progress.update(self._numbers[member] / len(how.members))
        if not routes.spreads:
            figures = how.terms(member, routes.outcomes).T.tolist()
            if len(figures) == 1:
                return [self._steps.define(self._name(member), "term", self._writer(member).figure(figures[0]))]
            return [lookup(sql, self._place(member), it) for it in figures]
        outputs, weight = self._outputs(member), sql.double(sql.figure(member.weight))
        if how.term is Term.VOTE:
            vote = self._maths.best(outputs, how.vote_gains, self._name(member))
            return [f"CASE WHEN {vote} = {at} THEN {weight} ELSE 0 END" for at in range(len(outputs))]
        return [f"{weight} * {sql.call('LN', it) if how.term is Term.LOG else it}" for it in outputs]

    def _outputs(self, member: Member) -> list[str]:
        writer, place = self._writer(member), self._place(member)
        codes = [writer.blend(place, it) for it in member.outputs(member.routes.outcomes).T.tolist()]
        if not member.routes.spreads:
            return codes
        return [self._steps.define(self._name(member), f"output_{at}", it) for at, it in enumerate(codes)]

    def _place(self, member: Member) -> str:
        if member not in self._places:
            self._places[member] = self._steps.define(self._name(member), "leaf", self._writer(member).descent())
        return self._places[member]

    def _writer(self, member: Member) -> TreeWriter:
        return TreeWriter(self._steps, self._tests, member.routes, self._name(member))

    def _name(self, member: Member) -> str:
        return f"tree {self._numbers[member]}"

    def _linked(self, scores: list[str]) -> list[str]:
        steps, link = self._steps, self._how.link
        if link is Link.NONE:
            return scores
        if link is Link.SOFTMAX:  # PostgreSQL raises an error where EXP would give 0
            top = steps.define("top", "score", self._maths.largest(scores))
            odds = (f"CASE WHEN {it} - {top} > -600 THEN EXP({it} - {top}) ELSE 0 END" for it in scores)
            scores = [steps.define("odds", str(at), it) for at, it in enumerate(odds)]
        total, even = steps.define("total", "score", summed(scores, " ")), self._sql.figure(1 / len(scores))
        shares = (f"CASE WHEN {total} > 0 THEN {it} / {total} ELSE {even} END" for it in scores)
        return [steps.define("coppice", f"p{at}", it) for at, it in enumerate(shares)]


_TERMS = {
    Term.OUTPUT: "Each gives a term for the score of a class, or the leaf that has its terms.",
    Term.LOG: "A leaf's terms are the logarithms of its probabilities.",
    Term.VOTE: "A leaf's terms are its vote.",
}
_POOLS = {
    Pool.MEDIAN: "their median",
    Pool.WEIGHTED_MEDIAN: "their weighted median",
    Pool.MIN: "the least",
    Pool.MAX: "the largest",
}
_LINKS = {
    Link.NONE: "",
    Link.NORMALISE: "A probability is a score's share of all. ",
    Link.SOFTMAX: "The probabilities are the softmax of the scores. ",
}
_DECISIONS = {
    Decision.ESTIMATE: "",
    Decision.BEST: "The best class wins, or the earlier on a tie. Classes are counted from 0.",
    Decision.MAJORITY: "A class needs enough votes. Classes are counted from 0.",
    Decision.PLURALITY: "The most votes win, and the trees' mean probability breaks a tie. Classes are counted from 0.",
}
