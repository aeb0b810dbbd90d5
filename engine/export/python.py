"""A tree as a Python module that needs only the standard library."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from engine.base.wording import count
from engine.data.derivation import Type
from engine.data.schema import Column, Kind, sources_of
from engine.export.comments import as_comments
from engine.export.derived_python import function_source, helper_sources
from engine.export.routes import Conditional, Gate, Routes, Values, last_moment
from engine.model.tree import TIE, Tree

_HEAD = '''\
"""A decision tree of {leaves}, made by Coppice. It needs Python 3.11 or later, and nothing else.

A row is a dict from column name to value. For a pandas table: [predict(row) for row in table.to_dict("records")]
None, NaN and empty text are missing values. Dates are date objects or ISO text.
"""

{imports}TARGET = {target!r}
'''

_CLASSIFY = '''\
def predict(row):
    """The {best} class, or the earlier one on a tie."""
    merits = {merits}
    best = max(merits)
    return next(name for name, merit in zip(CLASSES, merits) if merit >= best - {tie})


def predict_proba(row):
    """The probability of each class."""
    return dict(zip(CLASSES, _outputs(_read(row))))
'''

_ESTIMATE = '''\
def predict(row):
    """The estimate of the target."""
    return _outputs(_read(row))[0]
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

_READ = '''\
class _Missing:
    """Neither above nor below any value."""

    __le__ = __gt__ = __ge__ = __lt__ = lambda self, other: False


MISSING = _Missing()


def _value(row, column, convert, needed, *codes):
    alike = (name for name in row.keys() if str(name).strip().casefold() == column.strip().casefold())
    names = [column] if column in row.keys() else list(alike)
    if len(names) != 1:
        if needed:
            raise KeyError(column)
        return MISSING
    value = row[names[0]]
    if isinstance(value, str):
        is_missing = not (value if convert is _category else value.strip())
    else:
        is_missing = value is None or str(value) in ("nan", "NaN", "NaT", "<NA>")
    return MISSING if is_missing or convert(value) in codes else convert(value)


def _category(value):
    value = value.item() if hasattr(value, "item") else value
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
'''

_READ_HELD = """\
def _read(row):
    return {name: _value(row, *reading) for name, reading in INPUTS.items()}
"""

_READ_DERIVED = """\
def _read(row):
    held = {name: _value(row, *reading) for name, reading in INPUTS.items()}
    return held | {name: _derived(row, *working) for name, working in DERIVED.items()}


def _derived(row, work_out, convert, needed):
    try:
        return _value({"": work_out(row)}, "", lambda value: value if value is MISSING else convert(value), needed)
    except KeyError:
        if needed:
            raise
        return MISSING
"""

_CONVERTERS = {
    "number": 'return value.total_seconds() if hasattr(value, "total_seconds") else float(value)',
    "time": """if hasattr(value, "total_seconds"):
        return value.total_seconds()
    text = str(value).strip().upper()
    hours, minutes, seconds, *_ = [*map(float, text.lstrip("-").rstrip("APM ").split(":")), 0.0]
    hours = hours % 12 + 12 * text.endswith("PM") if text.endswith("M") else hours
    return (3600 * hours + 60 * minutes + seconds) * (-1 if text.startswith("-") else 1)""",
    "date": "return datetime.fromisoformat(str(value).strip()).replace(tzinfo=None)",
}


def tree_python(tree: Tree, cautions: Sequence[str] = ()) -> str:
    """A module with `predict(row)` and, for classes, `predict_proba(row)`."""
    # Python takes "coding: x" in the first two lines for the file's encoding, so no user's text goes there.
    notes = "# About this model\n#\n" + as_comments(cautions, "#") if cautions else ""
    return notes + _Module(Routes(tree)).source()


class _Module:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self.tree = routes.tree

    def source(self) -> str:
        columns = list(self.routes.columns.values())
        steps = [step for column in columns if column.derivation for step in column.derivation.steps]
        used = {_converter(column) for column in (*columns, *sources_of(columns))}
        used |= {step.type.value for step in steps if step.type is not Type.TEXT}
        head = _HEAD.format(
            leaves=count(self.tree.n_leaves, "leaf", "leaves"),
            imports="import math\n" * bool(steps)
            + "from datetime import datetime\n" * ("date" in used)
            + "\n" * bool(steps or "date" in used),
            target=self.tree.schema.target.name,
        )
        converters = [f"def _{name}(value):\n    {body}\n" for name, body in _CONVERTERS.items() if name in used]
        routing = self._spread_routing() if self.routes.spreads else self._whole_routing()
        reading = [*self._derived(), *helper_sources({step.function for step in steps})] if steps else [_READ_HELD]
        parts = [head + self._constants(), self._interface(), *routing, _READ, *reading, *converters, self._tables()]
        return "\n\n".join(parts)

    def _derived(self) -> Iterator[str]:
        yield _READ_DERIVED
        for index, column in self.routes.columns.items():
            if column.derivation:
                yield function_source(f"_column_{index}", column.derivation, partial(_reading, column))

    def _constants(self) -> str:
        lines = [f"CLASSES = {self.tree.schema.target.levels!r}"] if self.tree.schema.classifies else []
        if self.routes.gains is not None:
            lines.append("# By predicted class, then true class: the cost of that decision, scaled and negated.")
            lines.append(f"GAINS = {(self.routes.gains.T + 0.0).tolist()}")
        return "".join(f"{line}\n" for line in lines)

    def _interface(self) -> str:
        if not self.tree.schema.classifies:
            return _ESTIMATE
        if self.routes.gains is None:
            return _CLASSIFY.format(best="likeliest", merits="_outputs(_read(row))", tie=TIE)
        merits = "_outputs(_read(row))\n    merits = [sum(p * gain for p, gain in zip(merits, own)) for own in GAINS]"
        return _CLASSIFY.format(best="least costly", merits=merits, tie=TIE)

    def _whole_routing(self) -> list[str]:
        return [self._function("_place", self.routes.descent), _WHOLE]

    def _spread_routing(self) -> list[str]:
        forks = self.routes.forks.values()
        return [_SPREAD, *(self._function(f"_split_{-fork.place}", self.routes.step(fork)) for fork in forks)]

    def _tables(self) -> str:
        lines = [
            "# For each input: its column, how to read it, whether a row must have it, and any codes for missing.",
            "INPUTS = {",
        ]
        derived = []
        for index, column in self.routes.columns.items():
            needed = index in self.tree.needed_columns
            if column.derivation:
                derived.append(f"    {column.name!r}: (_column_{index}, _{_converter(column)}, {needed}),")
            else:
                lines.append(f"    {column.name!r}: ({_how_to_read(column, needed)}),")
        if derived:
            lines += [
                "}",
                "",
                "# The same for each input that is worked out from the columns.",
                "DERIVED = {",
                *derived,
            ]
        held = "the probabilities of CLASSES" if self.tree.schema.classifies else "the estimate"
        lines += ["}", "", f"# For each place: {held}. Places 1 to {self.tree.n_leaves} are the leaves."]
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


def _how_to_read(column: Column, needed: bool) -> str:
    return ", ".join([repr(column.name), f"_{_converter(column)}", str(needed), *map(repr, column.missing)])


def _reading(column: Column, name: str, type: Type) -> str:
    return f"_value(row, {_how_to_read(column.input_as(name, type), True)})"


def _converter(column: Column) -> str:
    return "category" if column.has_levels else "time" if column.is_clock else column.kind.value


def _threshold(column: Column, value: float) -> str:
    return repr(last_moment(value)).removeprefix("datetime.") if column.kind is Kind.DATE else repr(value)
