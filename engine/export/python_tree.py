"""The part of a Python module that is a single tree: nested ifs, which a person can read."""

import math
from collections.abc import Iterator

from engine.data.schema import Column, Kind
from engine.export.routes import Conditional, Gate, Routes, Values, last_moment

_ANSWER = '''\
def _answer(x):
    """The tree's outputs, and its decision."""
    outputs = _outputs(x)
    return outputs, {decision}
'''

_WHOLE = """\
def _outputs(x):
    return OUTCOMES[_place(x)]
"""

_SPREAD = '''\
def _outputs(x):
    """A split that answers with its own place sends a share of the row down every branch."""
    outputs = [0.0] * len(OUTCOMES[1])
    pieces = [(0, 1.0)]
    while pieces:
        place, weight = pieces.pop()
        if place in OUTCOMES:
            outputs = [total + weight * value for total, value in zip(outputs, OUTCOMES[place])]
            continue
        ask, shares = SPLITS[place]
        answer = ask(x)
        pieces += [(onward, weight * share) for onward, share in (shares if answer == place else [(answer, 1.0)])]
    return outputs
'''


class TreeCode:
    """`functions` define `_answer`, and `tables` hold what the leaves say."""

    imports: tuple[str, ...] = ()

    def __init__(self, routes: Routes) -> None:
        self.routes, self.tree = routes, routes.tree
        self.named = routes.named_codes

    def functions(self) -> Iterator[str]:
        if self.routes.spreads:
            yield _SPREAD
            for fork in self.routes.forks.values():
                yield self._function(f"_split_{-fork.place}", self.routes.step(fork))
        else:
            yield from (self._function("_place", self.routes.descent), _WHOLE)
        yield _ANSWER.format(decision="CLASSES[_best(outputs)]" if self.tree.schema.classifies else "outputs[0]")

    def tables(self) -> str:
        held = "the probabilities of CLASSES" if self.tree.schema.classifies else "the estimate"
        lines = [f"# For each place: {held}. Places 1 to {self.tree.n_leaves} are the leaves."]
        if len(self.routes.outcomes) > self.tree.n_leaves:
            lines.append("# The others are splits, whose own prediction goes to a row for which they have no branch.")
        lines.append("OUTCOMES = {")
        lines += [f"    {at}: {self.tree.value[node].tolist()}," for at, node in enumerate(self.routes.outcomes, 1)]
        lines.append("}")
        if self.routes.spreads:
            lines += ["", "# For each split: its question, and the place and share of each branch.", "SPLITS = {"]
            for place, fork in self.routes.forks.items():
                lines.append(f"    {place}: (_split_{-place}, {self.routes.pieces(fork)}),")
            lines.append("}")
        return "\n".join(lines) + "\n"

    def _function(self, name: str, choice: Conditional) -> str:
        return "\n".join([f"def {name}(x):", *self._statements(choice, "    ")]) + "\n"

    def _statements(self, result: Conditional | int, margin: str) -> Iterator[str]:
        if isinstance(result, Conditional):
            for gate, inner in result.cases:
                yield f"{margin}if {self._gate(gate, margin)}:"
                yield from self._statements(inner, margin + "    ")
        yield f"{margin}return {result.otherwise if isinstance(result, Conditional) else result}"

    def _gate(self, gate: Gate, margin: str) -> str:
        if len(gate.clauses) > 1:
            answers = [f"{self._test(wanted)} if {self._test(known)} else" for known, wanted in gate.clauses]
            return "(" + "".join(f"\n{margin}    {line}" for line in [*answers, gate.default]) + f"\n{margin})"
        wanted = gate.clauses[0][1]
        if gate.default and wanted.inverted and wanted.codes:
            return self._listed(wanted)
        tests = [] if wanted.is_none else [self._test(wanted)]
        return " or ".join([*tests, f"{self._input(wanted)} is MISSING"] if gate.default else tests)

    def _input(self, values: Values) -> str:
        return f"x[{self.routes.columns[values.column].name!r}]"

    def _test(self, values: Values) -> str:
        value, column = self._input(values), self.routes.columns[values.column]
        if values.is_none or values.is_all:
            return f"{value} is not MISSING" if values.is_all else "False"
        if values.codes is not None:
            return (f"{value} is not MISSING and " if values.inverted else "") + self._listed(values)
        if values.high == math.inf:
            return f"{value} > {_threshold(column, values.low)}"
        above = "" if values.low == -math.inf else f"{_threshold(column, values.low)} < "
        return f"{above}{value} <= {_threshold(column, values.high)}"

    def _listed(self, values: Values) -> str:
        labels = [repr(self.routes.columns[values.column].keys[code]) for code in values.codes or ()]
        if len(labels) == 1:
            return f"{self._input(values)} {'!=' if values.inverted else '=='} {labels[0]}"
        return f"{self._input(values)} {'not in' if values.inverted else 'in'} {{{', '.join(labels)}}}"


def _threshold(column: Column, value: float) -> str:
    return repr(last_moment(value)).removeprefix("datetime.") if column.kind is Kind.DATE else repr(value)
