"""The part of a Python module that asks an ensemble's members and combines their answers.

The members are tables that one function walks. As code, a large forest would take gigabytes to compile.
"""

import json
from collections.abc import Iterator

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Floats
from engine.base.wording import count
from engine.data.schema import Kind
from engine.export.combining import HALF, Combining, Decision, Link, Pool, Term
from engine.export.routes import Ask, Routes

MOST_LEAVES = 1_000_000
MOST_NUMBERS = 20_000_000
"""Leaves' outputs and splits' values. At these limits, importing the module takes about a gigabyte."""

_WALK = '''\
def _walk(splits, outcomes, x):
    """One tree's outputs. A place is an outcome from 1 up, and otherwise minus the index of a split.

    A split is its questions, the place for a row that none answers, and perhaps each branch's place and share. A split
    that sends a row to its own place shares it among those branches. A question about an amount has its thresholds and
    the places between them. One about a category has each one's place, and the place of the others.
    """
    outputs, pieces = [0.0] * len(outcomes[0]), [(0 if splits else 1, 1.0)]
    while pieces:
        place, weight = pieces.pop()
        while place <= 0:
            split = splits[-place]
            onward = None
            for column, values, places in split[0]:
                if (value := x[column]) is not MISSING:
                    onward = values.get(value, places) if type(values) is dict else places[bisect_left(values, value)]
                    if onward is not None:
                        break
            onward = split[1] if onward is None else onward
            if onward == place:
                pieces += [(branch, weight * share) for branch, share in split[2]]
                break
            place = onward
        else:
            outputs = [total + weight * output for total, output in zip(outputs, outcomes[place - 1])]
    return outputs
'''

_ANSWER = '''\
def _answer(x):
    """The ensemble's outputs, and its decision."""
    x = [{inputs} for name in COLUMNS]
    answers = [_walk(splits, outcomes, x) for _, _, splits, outcomes in MEMBERS]
    slots = [[] for _ in START]
    for (weight, first, _, _), answer in zip(MEMBERS, answers):
        for slot, term in enumerate({terms}, first):
            slots[slot].append(weight * term)
'''
_SECONDS = "(x[name] - datetime(1970, 1, 1)).total_seconds() if isinstance(x[name], datetime) else x[name]"
_POOLS = {
    Pool.SUM: "scores = [start + sum(terms) for start, terms in zip(START, slots)]",
    Pool.MEDIAN: "scores = [(it[(len(it) - 1) // 2] + it[len(it) // 2]) / 2 for it in map(sorted, slots)]",
    Pool.MIN: "scores = list(map(min, slots))",
    Pool.MAX: "scores = list(map(max, slots))",
    Pool.WEIGHTED_MEDIAN: f"""reached, half = 0.0, sum(MEDIAN_WEIGHTS) * {HALF!r}
    ranked = sorted(zip(slots[0], MEDIAN_WEIGHTS))
    scores = [next(term for term, own in ranked if (reached := reached + own) >= half)]""",
    Pool.TREE: "scores = _walk(*STACKER, [terms[0] for terms in slots])",
}
_LINKS = {
    Link.NONE: "outputs = scores",
    Link.NORMALISE: "outputs = [score / sum(scores) if any(scores) else 1 / len(scores) for score in scores]",
    Link.SOFTMAX: """odds = [math.exp(score - max(scores)) for score in scores]
    outputs = [own / sum(odds) for own in odds]""",
}
_DECISIONS = {
    Decision.ESTIMATE: "return outputs, outputs[0]",
    Decision.BEST: "return outputs, CLASSES[_best(outputs)]",
    Decision.MAJORITY: "return outputs, CLASSES[scores.index(max(scores))] if max(scores) >= QUORUM else None",
    Decision.PLURALITY: """means = [sum(own) / len(answers) for own in zip(*answers)]
    return outputs, CLASSES[_best(means, [at for at, votes in enumerate(scores) if votes == max(scores)])]""",
}
_VOTE = """\
def _vote(answer):
    pick = _best(answer{gains})
    return [float(at == pick) for at in range(len(answer))]
"""
_TERMS = {Term.OUTPUT: "answer", Term.LOG: "map(math.log, answer)", Term.VOTE: "_vote(answer)"}


def check_size(combining: Combining) -> None:
    trees = [member.tree for member in combining.members]
    n_leaves = sum(tree.n_leaves for tree in trees)
    n_numbers = n_leaves * len(combining.members[0].slots) + sum(len(tree.questions.keys) for tree in trees)
    if (excess := max(n_leaves / MOST_LEAVES, n_numbers / MOST_NUMBERS)) > 1:
        fewer = f"at most {count(int(len(trees) / excess), 'tree')}, or " * (len(trees) >= excess)
        raise CoppiceError(
            f"This ensemble is too large for a Python module: it has {count(n_leaves, 'leaf', 'leaves')}, and about "
            f"{int(n_leaves / excess):,} would fit. Grow it with {fewer}a smaller depth or larger leaves."
        )


class EnsembleCode:
    """`functions` define `_answer`, and `tables` hold the members."""

    def __init__(self, combining: Combining, progress: Progress) -> None:
        self._combining = combining
        self.named: dict[int, set[int]] = {index: set() for index in combining.columns}
        """By column, the codes of the categories that some split names."""
        self._numbers = {index: number for number, index in enumerate(combining.columns)}
        self._members: list[str] = []
        for member in combining.members:
            progress.update(len(self._members) / len(combining.members), "Writing the trees")
            routes = Routes(member.tree)  # not the member's own, which would keep every tree's in memory
            for index, codes in routes.named_codes.items():
                self.named[index] |= codes
            tree = _tree(routes, member.outputs(routes.outcomes), self._numbers)
            self._members.append(_as_text([member.weight, member.slots.start, *tree]))

    imports = ("import json", "import math", "from bisect import bisect_left")

    def functions(self) -> Iterator[str]:
        it = self._combining
        has_dates = any(column.kind is Kind.DATE for column in it.columns.values())
        steps = (_POOLS[it.pool], _LINKS[it.link], _DECISIONS[it.decision])
        start = _ANSWER.format(inputs=_SECONDS if has_dates else "x[name]", terms=_TERMS[it.term])
        yield start + "".join(f"    {step}\n" for step in steps)
        if it.term is Term.VOTE:
            yield _VOTE.format(gains=", gains=None" * (it.vote_gains is None))
        yield _WALK

    def tables(self) -> str:
        it = self._combining
        lines = [f"COLUMNS = {[column.name for column in it.columns.values()]}", f"START = {list(it.start)}"]
        if it.decision is Decision.MAJORITY:
            lines += ["# The votes that a class needs.", f"QUORUM = {it.quorum}"]
        if it.median_weights:
            lines.append(f"MEDIAN_WEIGHTS = {list(it.median_weights)}")
        if it.stacker:
            tree = _tree(it.stacker, it.stacker.tree.value[it.stacker.outcomes], {at: at for at in it.stacker.columns})
            lines += ["# The tree that reads the members' outputs.", f"STACKER = json.loads({_as_text(tree)})"]
        lines += [
            "# For each member: its weight, the first score that it adds to, its splits, and its outcomes' outputs.",
            "MEMBERS = [",
            *(f"    json.loads({text})," for text in self._members),
            "]",
        ]
        return "\n".join(lines) + "\n"


def _as_text(table: list[object]) -> str:
    return repr(json.dumps(table, ensure_ascii=False, separators=(",", ":")))


def _tree(routes: Routes, outputs: Floats, numbers: dict[int, int]) -> list[object]:
    """Its splits and outcomes, as `_walk` reads them. `numbers` gives each column's place among the inputs."""
    places = {place: -at for at, place in enumerate(routes.forks)} | {at + 1: at + 1 for at in range(len(outputs))}

    def question(ask: Ask) -> list[object]:
        index = ask.known.column
        if not (column := routes.columns[index]).has_levels:
            intervals = sorted((values.high, places[place]) for place, values in ask.sends.items())
            return [numbers[index], [high for high, _ in intervals[:-1]], [place for _, place in intervals]]
        listed = {place: values.codes or () for place, values in ask.sends.items() if not values.inverted}
        rest = next((places[place] for place in ask.sends if place not in listed), None)
        return [numbers[index], {column.keys[code]: places[place] for place in listed for code in listed[place]}, rest]

    splits = []
    for fork in routes.forks.values():
        shares = [[(places[place], share) for place, share in routes.pieces(fork)]] if fork.spreads else []
        splits.append([list(map(question, fork.asks)), places[fork.otherwise], *shares])
    return [splits, outputs.tolist()]
