"""A tree or a whole ensemble as a Python module that needs only the standard library."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.base.progress import Progress
from engine.base.wording import count
from engine.data.derivation import Type
from engine.data.schema import Column
from engine.export.combining import Combining, Decision
from engine.export.comments import as_comments
from engine.export.derived_python import function_source, helper_sources
from engine.export.format import write_text
from engine.export.python_ensemble import EnsembleCode, check_size
from engine.export.python_tree import TreeCode
from engine.export.python_values import Readers
from engine.export.readings import Form, fold
from engine.export.routes import Routes
from engine.export.subject import Subject
from engine.model.ensemble import Ensemble, Predictor
from engine.model.tree import TIE, Tree

_HEAD = '''\
"""{what}, made by Coppice. It needs Python 3.11 or later, and nothing else.

A row is a dict from column name to value. For a pandas table: [predict(row) for row in table.to_dict("records")]
None, NaN, empty text and markers such as N/A are missing values. Text is read as the model's own file was.
A row with a value that can't be read gets None for an answer, and `problem` says why.
"""

{imports}TARGET = {target!r}
'''

_PREDICT = '''\
def predict(row):
    """{answer}"""
    try:
        return _answer(_read(row))[1]
    except Unreadable:
        return None
'''

_PROBABILITIES = '''\
def predict_proba(row):
    """The probability of each class."""
    try:
        return dict(zip(CLASSES, _answer(_read(row))[0]))
    except Unreadable:
        return None
'''

_PROBLEM = '''\
def problem(row):
    """Why the row gets no prediction, or None if it gets one."""
    try:
        {check}
    except Unreadable as error:
        return str(error)
'''
_REJECTION = 'return "no class had enough votes" if _answer(_read(row))[1] is None else None'

_BEST = f'''\
def _best(shares, among=(), gains=GAINS):
    """The index of the best class, or of the earlier one on a tie."""
    merits = [sum(share * gain for share, gain in zip(shares, own)) for own in gains] if gains else shares
    among = among or range(len(merits))
    best = max(merits[at] for at in among)
    return next(at for at in among if merits[at] >= best - {TIE})
'''

_READ_HELD = """\
def _read(row):
    return {reading[0]: _value(row, *reading) for reading in INPUTS}
"""

_READ_DERIVED = """\
def _read(row):
    held = {reading[0]: _value(row, *reading) for reading in INPUTS}
    return held | {name: _derived(row, *working) for name, working in DERIVED.items()}


def _derived(row, work_out, needed, is_category, codes):
    try:
        value = work_out(row)
    except KeyError:
        if needed:
            raise
        return MISSING
    if value is MISSING or value != value:
        return MISSING
    value = _key(value) if is_category else value
    return MISSING if value in codes else value
"""


def write_python(subject: Subject, path: Path, progress: Progress) -> None:
    write_text(path, tree_python(subject.model, subject.cautions, progress))


def tree_python(model: Predictor, cautions: Sequence[str] = (), progress: Progress | None = None) -> str:
    """A module with `predict(row)`, `problem(row)` and, for classes, `predict_proba(row)`."""
    # Python takes "coding: x" in the first two lines for the file's encoding, so no user's text goes there.
    notes = "# About this model\n#\n" + as_comments(cautions, "#") if cautions else ""
    combining = Combining.of(model)
    if isinstance(model, Tree):
        return notes + _Module(model, combining, TreeCode(Routes(model))).source()
    check_size(combining)
    return notes + _Module(model, combining, EnsembleCode(combining, progress or Progress())).source()


class _Module:
    def __init__(self, model: Predictor, combining: Combining, code: TreeCode | EnsembleCode) -> None:
        self.model, self.combining, self.code = model, combining, code
        self.readers = Readers()
        self.steps = [step for it in combining.columns.values() if it.derivation for step in it.derivation.steps]
        self.sources: list[str] = []

    def source(self) -> str:
        reading = (
            [*self._derived(), *helper_sources({it.function for it in self.steps})] if self.steps else [_READ_HELD]
        )
        inputs = self._inputs()
        if any(step.type is Type.DATE for step in self.steps):
            self.readers.forms.add(Form.DATE)
        best = [_BEST] * self.model.schema.classifies
        parts = [*self._interface(), *self.code.functions(), *best, *reading, *self.readers.sources()]
        return "\n\n".join([self._head(), *parts, inputs, self.code.tables()])

    def _head(self) -> str:
        model, gains = self.model, self.combining.gains
        what = f"A decision tree of {count(model.n_leaves, 'leaf', 'leaves')}"
        if isinstance(model, Ensemble):
            what = f"An ensemble of {count(len(model.members), 'tree')} ({model.rule_title.lower()})"
        imports = {*self.code.imports, *self.readers.imports(), *["import math"] * bool(self.steps)}
        lines = sorted(imports, key=lambda line: (line.startswith("from"), line))
        head = _HEAD.format(what=what, imports="\n".join(lines) + "\n\n" * bool(lines), target=model.schema.target.name)
        if not model.schema.classifies:
            return head
        return (
            f"{head}CLASSES = {model.schema.target.levels!r}\n"
            "# If mistakes have costs, by predicted class and then true class: the cost, scaled and negated.\n"
            f"GAINS = {None if gains is None else gains.T.tolist()}\n"
        )

    def _interface(self) -> Iterator[str]:
        decision = self.combining.decision
        best = "likeliest" if self.combining.gains is None else "least costly"
        answers = {
            Decision.ESTIMATE: "The estimate of the target.",
            Decision.BEST: f"The {best} class, or the earlier one on a tie.",
            Decision.MAJORITY: "The class that enough members vote for, or None if there is none.",
            Decision.PLURALITY: f"The class with the most votes, or the {best} of those that tie.",
        }
        yield _PREDICT.format(answer=answers[decision])
        if self.model.schema.classifies:
            yield _PROBABILITIES
        yield _PROBLEM.format(check=_REJECTION if decision is Decision.MAJORITY else "_read(row)")

    def _named(self, index: int) -> set[str]:
        return {self.combining.columns[index].keys[code] for code in self.code.named[index]}

    def _derived(self) -> Iterator[str]:
        yield _READ_DERIVED
        for index, column in self.combining.columns.items():
            if column.derivation:
                yield self._function(index, column)

    def _function(self, index: int, column: Column) -> str:
        assert column.derivation is not None
        texts = {fold(text) for step in column.derivation.steps for text in step.texts} | set(
            map(fold, self._named(index))
        )

        def read(name: str, type: Type) -> str:
            source = column.input_as(name, type)
            arguments = self.readers.arguments(source, True, {key for key in source.keys if fold(key) in texts})
            if arguments not in self.sources:
                self.sources.append(arguments)
            return f"_value(row, *SOURCES[{self.sources.index(arguments)}])"

        return function_source(f"_column_{index}", column.derivation, read)

    def _inputs(self) -> str:
        held, derived = [], []
        for index, column in self.combining.columns.items():
            needed = index in self.combining.needed
            if column.derivation:
                derived.append(
                    f"    {column.name!r}: (_column_{index}, {needed}, {column.has_levels}, {column.missing}),"
                )
            else:
                held.append(f"    ({self.readers.arguments(column, needed, self._named(index))}),")
        about = "# For each input: its column, whether a row must have it, what it holds, and how to read that."
        lines = [about, "INPUTS = [", *held, "]"]
        if derived:
            lines += ["", "# The same for the columns that the inputs below are worked out from.", "SOURCES = ["]
            lines += [*(f"    ({arguments})," for arguments in self.sources), "]", ""]
            lines += ["# Its function, whether a row must have it, whether it is a category, and codes for missing."]
            lines += ["DERIVED = {", *derived, "}"]
        return "\n".join(lines) + "\n"
