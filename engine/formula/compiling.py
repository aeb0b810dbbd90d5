"""Turns a definition into a derivation: it finds the columns, checks the types, and lists the steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
from typing import TYPE_CHECKING

from engine.base.errors import CoppiceError
from engine.base.wording import quoted
from engine.data.derivation import MOST_DECIMALS, MOST_STEPS, Derivation, Step, Type
from engine.data.number_format import DAY
from engine.data.schema import EPOCH, Column, Kind
from engine.formula.definitions import FUNCTIONS, MOST_BANDS, Bands, Definition, Formula, FormulaError, reference

if TYPE_CHECKING:
    from engine.formula.parsing import Node

_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
"""How a category may say true or false, in any letter case. Anything else is then a blank."""
_TYPE_OF = {Kind.NUMBER: Type.NUMBER, Kind.DATE: Type.DATE, Kind.CATEGORY: Type.TEXT, Kind.ORDERED: Type.TEXT}
_NOUNS = {Type.NUMBER: "a number", Type.TEXT: "text", Type.DATE: "a date", Type.FLAG: "true or false"}
_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "^": "power"}
_ORDERINGS = {"<": "less", "<=": "at_most", ">": "greater", ">=": "at_least"}
_OF_ONE = {"negate": Type.NUMBER, "ABS": Type.NUMBER, "LN": Type.NUMBER, "YEAR": Type.DATE, "MONTH": Type.DATE}
_N_ARGUMENTS = {"IF": (3,), "DATE": (3,), "DAYS": (2,), "ROUND": (1, 2), "LEFT": (1, 2)}
_ANY_NUMBER = ("AND", "OR", "MIN", "MAX")


def compiled(definition: Definition, find: Callable[[str], Column]) -> Derivation:
    """`find` gives a column by its name, or raises. One that is derived itself brings its own steps along."""
    compiler = _Compiler(find)
    if isinstance(definition, Formula):
        from engine.formula.parsing import parse  # sqlglot takes a tenth of a second to load

        result = compiler.value(parse(definition.text))
    else:
        source = compiler.column(definition.source, None)
        if isinstance(definition, Bands):
            if not 0 < len(definition.cuts) < MOST_BANDS:
                raise CoppiceError(f"There must be from 2 to {MOST_BANDS} bands.")
            result = compiler.apply("band", Type.TEXT, [source], Type.NUMBER, definition.cuts, definition.names)
        else:
            result = compiler.recoded(source, [(old, new) for old, new in definition.pairs if old != new])
    derivation = compiler.finished(result)
    if not derivation.names:
        raise FormulaError("A formula has to use a column, written in square brackets.")
    return derivation


@dataclass(frozen=True)
class _Value:
    type: Type | None
    """None for "", which is a blank of any type."""
    place: int | None
    """In the formula's text."""
    step: int = -1
    name: str = ""
    """Of the column, if it is nothing more."""


class _Compiler:
    def __init__(self, find: Callable[[str], Column]) -> None:
        self._find = find
        self._steps: list[Step] = []
        self._places: dict[Step, int] = {}

    def finished(self, result: _Value) -> Derivation:
        """Without the steps that the result does not need."""
        needed = {self._as(result, result.type or Type.NUMBER)}
        for at in range(max(needed), -1, -1):
            needed.update(self._steps[at].arguments if at in needed else ())
        if len(needed) > MOST_STEPS:
            raise FormulaError(f"With those that it uses, a formula may take {MOST_STEPS:,} steps.")
        places = {old: new for new, old in enumerate(sorted(needed))}
        steps = (self._steps[at] for at in places)
        return Derivation(tuple(replace(it, arguments=tuple(places[at] for at in it.arguments)) for it in steps))

    def column(self, name: str, place: int | None) -> _Value:
        try:
            column = self._find(name)
        except CoppiceError as error:
            raise FormulaError(str(error), place) from None
        if column.derivation is None:
            type = _TYPE_OF[column.kind]
            return _Value(type, place, self._add(Step("column", type, texts=(column.name,))), column.name)
        places: list[int] = []
        for step in column.derivation.steps:
            places.append(self._add(replace(step, arguments=tuple(places[at] for at in step.arguments))))
        return _Value(column.derivation.type, place, places[-1], column.name)

    def value(self, node: Node) -> _Value:
        match node.head:
            case "column":
                return self.column(node.value, node.place)
            case "text" if not node.value:
                return _Value(None, node.place)
            case "text":
                return self._text(node.value, node.place)
            case "number":
                return self._constant(node.value, node.place)
            case "flag":
                return self._is_true(self._constant(float(node.value), node.place))
        if node.head in FUNCTIONS:
            n_given = len(node.arguments)
            if n_given < 2 if node.head in _ANY_NUMBER else n_given not in _N_ARGUMENTS.get(node.head, (1,)):
                raise FormulaError(f"Write it as {FUNCTIONS[node.head]}.", node.place)
        return replace(self._call(node, [self.value(it) for it in node.arguments]), place=node.place, name="")

    def _call(self, node: Node, values: list[_Value]) -> _Value:
        head, first = node.head, values[0]
        if head == "+" and Type.DATE in (first.type, values[1].type):
            date, days = values if first.type is Type.DATE else values[::-1]
            return self._later(date, days, "add")
        if head == "-" and first.type is Type.DATE and self._counts_days(values[1]):
            return self._later(first, values[1], "subtract")
        if head in ("DAYS", "-") and (head == "DAYS" or Type.DATE in (first.type, values[1].type)):
            return self._days_between(values, whole=head == "DAYS")
        if head in _ARITHMETIC:
            return self.apply(_ARITHMETIC[head], Type.NUMBER, values, Type.NUMBER)
        if head in _OF_ONE:
            return self.apply(head.lower(), Type.NUMBER, values, _OF_ONE[head])
        if head in ("=", "<>"):
            return self._equal(*values) if head == "=" else self._not(self._equal(*values))
        if head in _ORDERINGS or head in ("MIN", "MAX"):
            type = Type.DATE if any(it.type is Type.DATE for it in values) else Type.NUMBER
            if head in _ORDERINGS:
                return self.apply(_ORDERINGS[head], Type.FLAG, values, type)
            return reduce(lambda a, b: self.apply(head.lower(), type, [a, b], type), values)
        match head:
            case "AND" | "OR":
                return reduce(lambda a, b: self.apply(head.lower(), Type.FLAG, [a, b], Type.FLAG), values)
            case "NOT":
                return self._not(first)
            case "ISBLANK":
                return self._is_blank(first)
            case "IF":
                return self._if(*values)
            case "ROUND":
                decimals = _whole(node, 1, 0, -MOST_DECIMALS, MOST_DECIMALS)
                return self.apply("round", Type.NUMBER, [first], Type.NUMBER, [decimals])
            case "LEFT":
                return self.apply("left", Type.TEXT, [self._written(first)], Type.TEXT, [_whole(node, 1, 1, 1, 10_000)])
        year, month, day = (_whole(node, at, 1, 1, most) for at, most in enumerate((9999, 12, 31)))
        return self._date(f"{year:04.0f}-{month:02.0f}-{day:02.0f}", node.place)

    def apply(
        self,
        function: str,
        gives: Type,
        values: Sequence[_Value],
        takes: Type,
        numbers: Sequence[float] = (),
        texts: Sequence[str] = (),
    ) -> _Value:
        step = Step(function, gives, tuple(self._as(it, takes) for it in values), tuple(numbers), tuple(texts))
        if not step.fits(self._steps):
            raise CoppiceError("The cuts must be rising numbers, with a name for each band.")
        return _Value(gives, values[0].place, self._add(step))

    def recoded(self, source: _Value, pairs: Sequence[tuple[str, str]]) -> _Value:
        if not pairs:
            raise CoppiceError("No value has been given a new name.")
        texts = [text for pair in pairs for text in pair]
        return self.apply("recode", Type.TEXT, [self._written(source)], Type.TEXT, texts=texts)

    def _written(self, value: _Value) -> _Value:
        """A number, or true or false, as its text."""
        if value.type is Type.FLAG:
            return self._if(value, self._text("True"), self._text("False"))
        return self.apply("text_of", Type.TEXT, [value], Type.NUMBER) if value.type is Type.NUMBER else value

    def _add(self, step: Step) -> int:
        if step not in self._places:
            self._places[step] = len(self._steps)
            self._steps.append(step)
        return self._places[step]

    def _as(self, value: _Value, wanted: Type) -> int:
        """The step that gives the value as that type. Numbers that are used as categories still count as numbers."""
        if value.type is wanted:
            return value.step
        if value.type is None and wanted is not Type.FLAG:
            return self._add(Step("constant", wanted))
        step = self._steps[value.step] if value.type else Step("constant", Type.NUMBER)
        if (step.function, step.type, wanted) == ("column", Type.TEXT, Type.NUMBER):
            return self._add(replace(step, type=wanted))
        if (step.type, wanted) == (Type.NUMBER, Type.FLAG):
            return self._is_true(value).step
        if (step.type, wanted) == (Type.FLAG, Type.NUMBER):
            return self._add(Step("one_if", Type.NUMBER, (value.step,)))
        if (step.function, step.type, wanted) == ("column", Type.TEXT, Type.FLAG):
            said_no = self._if(self._is_among(value, _NO), self._constant(0), _Value(None, None))
            return self._is_true(self._if(self._is_among(value, _YES), self._constant(1), said_no)).step
        if (step.function, step.type, wanted) == ("constant", Type.TEXT, Type.DATE):
            return self._date(step.texts[0], value.place).step
        subject = f"The column {reference(value.name)}" if value.name else "This"
        hint = " DAYS gives the days between two dates." * ((step.type, wanted) == (Type.DATE, Type.NUMBER))
        raise FormulaError(f"{subject} is {_NOUNS[step.type]}, where {_NOUNS[wanted]} is needed.{hint}", value.place)

    def _shared_type(self, values: Sequence[_Value]) -> Type:
        """A column gives way to whatever it is set beside."""
        types = {it.type for it in values}
        if Type.DATE in types:
            return Type.DATE
        firm = {it.type for it in values if it.type and self._steps[it.step].function != "column"}
        if not firm and Type.TEXT in types and Type.NUMBER not in types:
            return Type.TEXT
        if firm == {Type.FLAG} and Type.NUMBER not in types:
            return Type.FLAG
        return Type.TEXT if Type.TEXT in firm else Type.NUMBER

    def _constant(self, number: float, place: int | None = None, type: Type = Type.NUMBER) -> _Value:
        return _Value(type, place, self._add(Step("constant", type, numbers=(number + 0.0,))))

    def _text(self, text: str, place: int | None = None) -> _Value:
        return _Value(Type.TEXT, place, self._add(Step("constant", Type.TEXT, texts=(text,))))

    def _is_among(self, value: _Value, texts: Sequence[str]) -> _Value:
        tests = [self.apply("same_text", Type.FLAG, [value, self._text(text)], Type.TEXT) for text in texts]
        return reduce(lambda a, b: self.apply("or", Type.FLAG, [a, b], Type.FLAG), tests)

    def _date(self, text: str, place: int | None) -> _Value:
        try:
            return self._constant((datetime.fromisoformat(text) - EPOCH).total_seconds(), place, Type.DATE)
        except (ValueError, TypeError):
            raise FormulaError(f"There is no date {quoted(text)}. Write it as DATE(2025, 12, 31).", place) from None

    def _not(self, value: _Value) -> _Value:
        return self.apply("not", Type.FLAG, [value], Type.FLAG)

    def _is_true(self, number: _Value) -> _Value:
        return self._not(self.apply("equal", Type.FLAG, [number, self._constant(0)], Type.NUMBER))

    def _one_if(self, value: _Value) -> _Value:
        return self.apply("one_if", Type.NUMBER, [value], Type.FLAG) if value.type else value

    def _is_blank(self, value: _Value) -> _Value:
        takes = Type.NUMBER if value.type in (None, Type.FLAG) else value.type
        return self.apply("is_blank", Type.FLAG, [value], takes or Type.NUMBER)

    def _equal(self, first: _Value, second: _Value) -> _Value:
        if None in (first.type, second.type):
            return self._is_blank(first if first.type else second)
        type = self._shared_type([first, second])
        if type is Type.FLAG:
            first, second, type = self._one_if(first), self._one_if(second), Type.NUMBER
        return self.apply("same_text" if type is Type.TEXT else "equal", Type.FLAG, [first, second], type)

    def _if(self, test: _Value, then: _Value, otherwise: _Value) -> _Value:
        type = self._shared_type([then, otherwise])
        if type is Type.FLAG:
            return self._is_true(self._if(test, self._one_if(then), self._one_if(otherwise)))
        arguments = self._as(test, Type.FLAG), self._as(then, type), self._as(otherwise, type)
        return _Value(type, test.place, self._add(Step("if", type, arguments)))

    def _counts_days(self, value: _Value) -> bool:
        """Typed text after a date and a minus sign is another date."""
        if value.type is Type.TEXT:
            return self._steps[value.step].function == "column"
        return value.type in (Type.NUMBER, Type.FLAG)

    def _later(self, date: _Value, days: _Value, function: str) -> _Value:
        """The date with the days added or subtracted, to the second."""

        def of_numbers(function: str, *values: _Value) -> _Value:
            return self.apply(function, Type.NUMBER, values, Type.NUMBER)

        day, clock = (self.apply(part, Type.NUMBER, [date], Type.DATE) for part in ("day_number", "day_seconds"))
        start = of_numbers("add", of_numbers("multiply", day, self._constant(DAY)), clock)
        shift = self.apply(
            "round", Type.NUMBER, [of_numbers("multiply", days, self._constant(DAY))], Type.NUMBER, [0.0]
        )
        return self.apply("date_at", Type.DATE, [of_numbers(function, start, shift)], Type.NUMBER)

    def _days_between(self, dates: Sequence[_Value], whole: bool) -> _Value:
        def difference(part: str) -> _Value:
            parts = [self.apply(part, Type.NUMBER, [it], Type.DATE) for it in dates]
            return self.apply("subtract", Type.NUMBER, parts, Type.NUMBER)

        if whole:
            return difference("day_number")
        rest = self.apply("divide", Type.NUMBER, [difference("day_seconds"), self._constant(DAY)], Type.NUMBER)
        return self.apply("add", Type.NUMBER, [difference("day_number"), rest], Type.NUMBER)


def _whole(call: Node, at: int, default: int, low: int, high: int) -> float:
    if at >= len(call.arguments):
        return float(default)
    given = call.arguments[at]
    if given.head != "number" or given.value % 1 or not low <= given.value <= high:
        raise FormulaError(f"This has to be a typed whole number from {low} to {high:,}.", given.place)
    return float(given.value) + 0.0
