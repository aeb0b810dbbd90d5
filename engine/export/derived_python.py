"""A derivation as Python that needs only the standard library."""

from collections.abc import Callable, Collection

from engine.data.derivation import FIRST_SECOND, HALF, LAST_SECOND, Derivation, Step, Type
from engine.export.routes import last_moment

_WHEN_KNOWN = '''\
def _when_known(function):
    """A missing argument gives a missing result."""
    return lambda *values: MISSING if any(value is MISSING for value in values) else function(*values)
'''
_STRICT = {
    "add": "a, b: a + b",
    "subtract": "a, b: a - b",
    "multiply": "a, b: a * b",
    "divide": "a, b: a / b if b else MISSING",
    "negate": "a: -a",
    "abs": "a: abs(a)",
    "ln": "a: math.log(a) if a > 0 else MISSING",
    "min": "a, b: min(a, b)",
    "max": "a, b: max(a, b)",
    "less": "a, b: a < b",
    "at_most": "a, b: a <= b",
    "greater": "a, b: a > b",
    "at_least": "a, b: a >= b",
    "equal": "a, b: a == b",
    "same_text": "a, b: a.lower() == b.lower()",
    "not": "a: not a",
    "one_if": "a: float(a)",
    "year": "a: float(a.year)",
    "month": "a: float(a.month)",
    "weekday": "a: float(a.isoweekday())",
    "day_number": "a: float(a.toordinal() - 719163)",
    "day_seconds": "a: 3600.0 * a.hour + 60 * a.minute + a.second",
    "text_of": "a: _key(a)",
    "left": "a, length: a[:length]",
    "recode": "a, pairs: pairs.get(a, a) or MISSING",
    "band": "a, cuts, names: names[sum(a > cut for cut in cuts)] or MISSING",
}
_FUNCTIONS = {
    "power": """\
@_when_known
def _power(a, b):
    try:
        result = math.pow(a, b)
    except (ValueError, OverflowError):
        return MISSING
    return result if (a or b) and math.isfinite(result) else MISSING
""",
    "round": f'''\
@_when_known
def _round(a, decimals):
    """Halves go away from zero, as in a spreadsheet."""
    scale = 10.0 ** abs(decimals)
    scaled = a * scale if decimals >= 0 else a / scale
    whole = math.modf(scaled + math.copysign({HALF}, scaled))[1]
    return whole / scale if decimals >= 0 else whole * scale
''',
    "date_at": f"""\
@_when_known
def _date_at(seconds):
    is_a_date = {FIRST_SECOND} <= seconds <= {LAST_SECOND}
    return datetime(1970, 1, 1) + timedelta(seconds=seconds) if is_a_date else MISSING
""",
    "and": "def _and(a, b):\n    return False if False in (a, b) else MISSING if MISSING in (a, b) else True\n",
    "or": "def _or(a, b):\n    return True if True in (a, b) else MISSING if MISSING in (a, b) else False\n",
    "if": "def _if(test, a, b):\n    return MISSING if test is MISSING else a if test else b\n",
    "is_blank": "def _is_blank(a):\n    return a is MISSING or a != a\n",
}


def function_source(name: str, derivation: Derivation, read: Callable[[str, Type], str]) -> str:
    """A function of a row. `read` gives the code that reads one of the row's columns."""
    lines = [f"def {name}(row):"]

    def set_aside(step: Step, code: str) -> str:
        lines.append(f"    x{len(lines)} = {code}")
        return f"x{len(lines) - 1}"

    def spell(step: Step, arguments: list[str]) -> str:
        if step.function == "column":
            return set_aside(step, read(step.texts[0], step.type))
        if step.function == "constant":
            return _constant(step)
        return f"_{step.function}({', '.join([*arguments, *map(repr, _details(step))])})"

    result = derivation.spelled(spell, set_aside)
    return "\n".join([*lines, f"    return {result}\n"])


def helper_sources(functions: Collection[str]) -> list[str]:
    """The definitions of those functions of a derivation."""
    short = "".join(f"_{name} = _when_known(lambda {code})\n" for name, code in _STRICT.items() if name in functions)
    return [_WHEN_KNOWN, *filter(None, [short]), *(code for name, code in _FUNCTIONS.items() if name in functions)]


def _constant(step: Step) -> str:
    if step.type is Type.DATE and step.numbers:
        return repr(last_moment(step.numbers[0])).removeprefix("datetime.")
    return next(map(repr, (*step.numbers, *filter(None, step.texts))), "MISSING")


def _details(step: Step) -> list[object]:
    if step.function == "recode":
        return [step.pairs]
    return [step.numbers, step.texts] if step.function == "band" else [*map(int, step.numbers)]
