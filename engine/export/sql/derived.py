"""A derivation as sqlglot expressions, which sqlglot then writes for a database.

NULL is a blank. A number is a double, and a date is the fixed-width text that `parsing.py` gives.
"""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from engine.data.derivation import FIRST_SECOND, HALF, LAST_SECOND, Derivation, Step, Type
from engine.export.dialects import PORTABLE, Dialect
from engine.export.sql.parsing import moment, text_of

Sql = Any  # a sqlglot expression
_TYPES = exp.DataType.Type


def derived_sql(
    derivation: Derivation, dialect: Dialect, read: Callable[[str, Type], str], set_aside: Callable[[str], str]
) -> str:
    """`read` and `set_aside` give the name under which an earlier part of the query holds a column or an expression.

    True and false come out as the text of their levels.
    """

    def written(value: Sql) -> str:
        return str(value.transform(own).sql(dialect.sqlglot))

    def own(part: Sql) -> Sql:
        """Where sqlglot's choice would lose something: a Unicode letter, a trailing space or a float's exact value."""
        if isinstance(part, exp.DataType):
            name = dialect.double_type if part.this is _TYPES.DOUBLE else dialect.text_type
            return exp.DataType(this=_TYPES.USERDEFINED, kind=name)
        return exp.Var(this=dialect.key(part.name)) if isinstance(part, exp.Literal) and part.is_string else part

    def spell(step: Step, arguments: list[Sql]) -> Sql:
        if step.function == "column":
            return exp.Var(this=read(step.texts[0], step.type))
        if step.function == "text_of":
            return exp.Var(this=text_of(dialect, written(_enclosed(arguments[0]))))
        if step.function == "date_at":
            return exp.Var(this=_date_at(dialect, set_aside(written(arguments[0])), set_aside))
        value = _SPELLINGS[step.function](step, *(it.copy() for it in arguments))
        may_end_in_a_space = step.function == "left" and dialect.pads
        return exp.Var(this=set_aside(dialect.kept(written(value)))) if may_end_in_a_space else value

    def aside(step: Step, value: Sql) -> Sql:
        is_flag = step.type is Type.FLAG  # some databases can't hold one in a column
        held = exp.Var(this=set_aside(written(_either(value, _number(1), _number(0)) if is_flag else value)))
        return exp.EQ(this=held, expression=_number(1)) if is_flag else held

    result = derivation.spelled(spell, aside)
    return written(_either(result, _text("True"), _text("False")) if derivation.type is Type.FLAG else result)


def _number(value: float) -> Sql:
    digits = exp.Literal(this=PORTABLE.number(abs(float(value))), is_string=False)
    return exp.Neg(this=digits) if value < 0 else digits


def _text(value: str) -> Sql:
    return exp.Literal.string(value) if value else exp.Null()


def _cast(value: Sql, type: Any) -> Sql:
    return exp.Cast(this=value, to=exp.DataType(this=type))


def _double(value: Sql) -> Sql:
    return _cast(value, _TYPES.DOUBLE)


def _constant(step: Step) -> Sql:
    if step.type is Type.NUMBER:
        return _double(_number(step.numbers[0]) if step.numbers else exp.Null())
    if step.numbers or step.texts:
        return _text(step.texts[0] if step.texts else moment(step.numbers[0]))
    return _cast(exp.Null(), _TYPES.TEXT)


def _enclosed(value: Sql) -> Sql:
    is_loose = isinstance(value, exp.Binary | exp.Neg | exp.Not) and not isinstance(value, exp.Pow)
    return exp.Paren(this=value) if is_loose else value.copy()


def _is_typed_number(value: Sql) -> bool:
    return isinstance(value, exp.Cast) and value.this.is_number and value.to.this is _TYPES.DOUBLE


def _between(operator: type, first: Sql, second: Sql | float) -> Sql:
    """Beside a double, a number needs no cast to be one."""
    second = _number(second) if isinstance(second, int | float) else second
    if _is_typed_number(second):
        second = second.this
    elif _is_typed_number(first) and not second.is_number:
        first = first.this
    return operator(this=_enclosed(first.copy()), expression=_enclosed(second.copy()))


def _operator(operator: type) -> Callable[..., Sql]:
    return lambda step, first, second: _between(operator, first, second)


def _case(*branches: tuple[Sql, Sql], of: Sql = None, otherwise: Sql = None) -> Sql:
    ifs = [exp.If(this=test, true=value.copy()) for test, value in branches]
    return exp.Case(this=of and of.copy(), ifs=ifs, default=otherwise)


def _either(test: Sql, then: Sql, otherwise: Sql) -> Sql:
    return _case((test.copy(), then), (exp.Not(this=exp.Paren(this=test.copy())), otherwise))


def _divide(step: Step, top: Sql, bottom: Sql) -> Sql:
    if _is_typed_number(bottom) and bottom.this.to_py():
        return _between(exp.Div, top, bottom)
    return _between(exp.Div, top, exp.Nullif(this=bottom, expression=_number(0)))


def _power(step: Step, base: Sql, exponent: Sql) -> Sql:
    """Databases raise an error where there is no such number."""
    of_zero = _between(exp.And, _between(exp.EQ, base, 0), _between(exp.GT, exponent, 0))
    is_whole = _between(exp.EQ, exponent, exp.Floor(this=exponent.copy()))
    of_negative = _between(exp.And, _between(exp.LT, base, 0), is_whole)
    is_defined = _between(exp.Or, _between(exp.Or, _between(exp.GT, base, 0), of_zero), of_negative)
    return exp.Pow(this=_case((is_defined, base)), expression=exponent)


def _round(step: Step, number: Sql) -> Sql:
    """The databases' own ROUND differs on halves."""
    there, back = (exp.Mul, exp.Div) if step.numbers[0] >= 0 else (exp.Div, exp.Mul)
    scale = 10.0 ** abs(step.numbers[0])
    whole = exp.Floor(this=_between(exp.Add, _between(there, exp.Abs(this=number.copy()), scale), HALF))
    return _between(back, _between(exp.Mul, exp.Sign(this=number), whole), scale)


def _extreme(keeps_first: type, keeps_second: type) -> Callable[..., Sql]:
    """LEAST and GREATEST would skip a NULL in some databases."""
    return lambda step, a, b: _case((_between(keeps_first, a, b), a), (_between(keeps_second, a, b), b))


def _same_text(step: Step, first: Sql, second: Sql) -> Sql:
    """SQLite lowers only A to Z, so the other letters of a typed text are lowered one by one."""
    typed = "".join(it.name for it in (first, second) if it.is_string).lower()
    letters = [it for it in dict.fromkeys(typed) if not it.isascii() and it != it.upper() and it.upper().lower() == it]

    def lowered(value: Sql) -> Sql:
        if value.is_string and value.name.isascii():
            return _text(value.name.lower())
        value = exp.Lower(this=value)
        for letter in letters[:12]:  # its parser has a short stack
            value = exp.Replace(this=value, expression=_text(letter.upper()), replacement=_text(letter))
        return value

    return exp.EQ(this=lowered(first), expression=lowered(second))


def _part(text: Sql, start: int, length: float) -> Sql:
    return exp.Substring(this=text.copy(), start=_number(start), length=_number(length))


def _field(date: Sql, start: int, length: int = 2) -> Sql:
    return _double(_part(date, start, length))


def _sum(*terms: Sql | float) -> Sql:
    total = terms[0]
    for term in terms[1:]:
        total = exp.Add(this=total, expression=_enclosed(_number(term) if isinstance(term, int | float) else term))
    return total


def _floor_of(value: Sql, divisor: int) -> Sql:
    return exp.Floor(this=_between(exp.Div, value, divisor))


def _day_number(step: Step, date: Sql) -> Sql:
    """Days since 1970, counted in years that start in March, so that a leap day comes last."""
    is_early = _case((_between(exp.LT, _field(date, 6), 3), _number(1)), otherwise=_number(0))
    year = _between(exp.Sub, _field(date, 1, 4), is_early)
    month = _sum(_field(date, 6), _between(exp.Mul, is_early, 12))
    leap_days = _between(exp.Sub, _floor_of(_between(exp.Mul, year, 1461), 4), _floor_of(year, 100))
    in_year = _floor_of(_between(exp.Sub, _between(exp.Mul, month, 153), 457), 5)
    return _between(exp.Sub, _sum(leap_days, _floor_of(year, 400), in_year, _field(date, 9)), 719_469)


def _weekday(step: Step, date: Sql) -> Sql:
    days = _sum(_day_number(step, date), 3)
    return _sum(_between(exp.Sub, days, _between(exp.Mul, _floor_of(days, 7), 7)), 1)


def _day_seconds(step: Step, date: Sql) -> Sql:
    return _sum(_between(exp.Mul, _field(date, 12), 3600), _between(exp.Mul, _field(date, 15), 60), _field(date, 18))


def _date_at(sql: Dialect, seconds: str, hold: Callable[[str], str]) -> str:
    """The reverse of `_day_number` and `_day_seconds`. It is arithmetic, since no date function is common to all."""
    seconds = hold(f"CASE WHEN {seconds} BETWEEN {FIRST_SECOND} AND {LAST_SECOND} THEN {seconds} END")
    days, clock = f"(FLOOR({seconds} / 86400) + 719468)", hold(f"{seconds} - 86400 * FLOOR({seconds} / 86400)")
    century = f"FLOOR((4 * {days} + 3) / 146097)"
    julian = f"({days} + {century} - FLOOR({century} / 4))"  # as if every fourth year were a leap year
    year = hold(f"FLOOR((4 * {julian} + 3) / 1461)")
    in_year = hold(f"{julian} - FLOOR(1461 * {year} / 4)")
    month = f"FLOOR((5 * {in_year} + 461) / 153)"  # 13 and 14 are January and February of the next year
    day = f"{in_year} - FLOOR((153 * {month} - 457) / 5) + 1"
    date = f"10000 * {year} + 100 * {month} + 8800 * FLOOR({month} / 13) + {day}"
    time = f"{clock} + 40 * FLOOR({clock} / 60) + 4000 * FLOOR({clock} / 3600)"
    digits = hold(sql.written(f"CAST(1000000 * (100000000 + {date}) + {time} AS {sql.whole_type})"))  # 1YYYYMMDDhhmmss
    fields = (sql.part(digits, 2, 4), *(sql.part(digits, at, 2) for at in range(6, 16, 2)))
    pieces = (it for field, mark in zip(fields, [*"-- ::", ".000000"], strict=True) for it in (field, f"'{mark}'"))
    return f"CASE WHEN {digits} IS NOT NULL THEN {sql.joined(*pieces)} END"


def _band(step: Step, number: Sql) -> Sql:
    tests = [*(_between(exp.LTE, number, cut) for cut in step.numbers), _between(exp.GT, number, step.numbers[-1])]
    return _case(*zip(tests, map(_text, step.texts), strict=True))


def _recode(step: Step, text: Sql) -> Sql:
    return _case(*((_text(old), _text(new)) for old, new in step.pairs.items()), of=text, otherwise=text)


_SPELLINGS: dict[str, Callable[..., Sql]] = {
    "constant": _constant,
    "add": _operator(exp.Add),
    "subtract": _operator(exp.Sub),
    "multiply": _operator(exp.Mul),
    "divide": _divide,
    "power": _power,
    "negate": lambda step, a: exp.Neg(this=_enclosed(a)),
    "abs": lambda step, a: exp.Abs(this=a),
    "ln": lambda step, a: exp.Ln(this=_case((_between(exp.GT, a, 0), a))),
    "round": _round,
    "min": _extreme(exp.LTE, exp.GT),
    "max": _extreme(exp.GTE, exp.LT),
    "less": _operator(exp.LT),
    "at_most": _operator(exp.LTE),
    "greater": _operator(exp.GT),
    "at_least": _operator(exp.GTE),
    "equal": _operator(exp.EQ),
    "same_text": _same_text,
    "and": _operator(exp.And),
    "or": _operator(exp.Or),
    "not": lambda step, a: exp.Not(this=_enclosed(a)),
    "one_if": lambda step, a: _double(_either(a, _number(1), _number(0))),
    "if": lambda step, test, then, otherwise: _either(test, then, otherwise),
    "is_blank": lambda step, a: exp.Is(this=_enclosed(a), expression=exp.Null()),
    "year": lambda step, a: _field(a, 1, 4),
    "month": lambda step, a: _field(a, 6),
    "weekday": _weekday,
    "day_number": _day_number,
    "day_seconds": _day_seconds,
    "left": lambda step, a: _part(a, 1, step.numbers[0]),
    "recode": _recode,
    "band": _band,
}
