"""A derivation as a spreadsheet formula.

On the way, a blank is an error value, which every function passes on by itself. An empty cell would count as 0.
"""

from collections.abc import Callable, Sequence

from engine.data.derivation import FIRST_SECOND, LAST_SECOND, Derivation, Step, Type
from engine.data.number_format import DAY
from engine.data.schema import Column, Kind
from engine.export.excel.cells import encoded_cell, has_number, number_text, text_literal

Lister = Callable[[Sequence[object]], str]
"""Puts values in a column of another sheet, and gives the name of that range."""

_IN_CYCLE = "(MOD(INT({0}),146097)+146097)"  # the calendar repeats every 400 years, and a sheet's starts in 1900
_SPELLINGS = {
    "add": "({0}+{1})",
    "subtract": "({0}-{1})",
    "multiply": "({0}*{1})",
    "divide": "({0}/{1})",
    "power": "IF(OR({0}>0,AND({0}=0,{1}>0),AND({0}<0,{1}=INT({1}))),POWER({0},{1}),NA())",
    "negate": "(-{0})",
    "abs": "ABS({0})",
    "ln": "LN({0})",
    "round": "ROUND({0},{1})",
    "min": "MIN({0},{1})",
    "max": "MAX({0},{1})",
    "less": "({0}<{1})",
    "at_most": "({0}<={1})",
    "greater": "({0}>{1})",
    "at_least": "({0}>={1})",
    "equal": "({0}={1})",
    "same_text": "EXACT(LOWER({0}),LOWER({1}))",
    "and": "IF(AND(IFERROR({0},TRUE),IFERROR({1},TRUE)),AND({0},{1}),FALSE)",
    "or": "IF(OR(IFERROR({0},FALSE),IFERROR({1},FALSE)),TRUE,OR({0},{1}))",
    "not": "NOT({0})",
    "one_if": "IF({0},1,0)",
    "if": "IF({0},{1},{2})",
    "is_blank": "ISERROR({0})",
    "year": f"(YEAR({_IN_CYCLE})+400*INT({{0}}/146097)-400)",
    "month": f"MONTH({_IN_CYCLE})",
    "weekday": "(MOD(INT({0})-2,7)+1)",
    "day_number": "(INT({0})-25569)",
    "day_seconds": f"INT(ROUND(({{0}}-INT({{0}}))*{DAY},3))",
    "date_at": f"IF(AND({{0}}>={FIRST_SECOND},{{0}}<={LAST_SECOND}),{{0}}/{DAY}+25569,NA())",
    "text_of": '({0}&"")',
    "left": "LEFT({0},{1})",
}


def reading(column: Column, type: Type, cell: str, listed: Lister) -> str:
    """One of the table's cells as a number, a date or the key of a level."""
    if not column.has_levels:
        return f"IF({has_number(column, cell)},{f'ROUND({cell}*{DAY},6)' if column.is_clock else cell},NA())"
    text = f'{cell}&""'
    if any(isinstance(level, bool) for level in column.levels):
        text = f'IF(ISLOGICAL({cell}),IF({cell},"True","False"),{text})'
    is_missing = [f'{cell}=""', *(f"EXACT({text},{text_formula(str(code), listed)})" for code in column.missing)]
    test = f"OR({','.join(is_missing)})" if column.missing else is_missing[0]
    number = f"{cell}+0"
    if type is Type.NUMBER and (codes := column.spelling.numbers):
        found = f'INDEX({listed(list(codes.values()))},MATCH(TRUE,EXACT({listed(list(codes))},{cell}&""),0))'
        number = f"IFERROR({found},{number})"
    return f"IF({test},NA(),{text if type is Type.TEXT else number})"


def derived_formula(
    derivation: Derivation, read: Callable[[str, Type], str], set_aside: Callable[[str], str], listed: Lister
) -> str:
    """It gives empty text for a blank, so that it reads like a cell of the data. `set_aside` gives a helper cell."""

    def spell(step: Step, arguments: list[str]) -> str:
        match step.function:
            case "column":
                return read(step.texts[0], step.type)
            case "constant":
                return _constant(step, listed)
            case "band":
                position = "+".join(["1", *(f"({arguments[0]}>{number_text(cut)})" for cut in step.numbers[:3])])
                if len(step.numbers) > 3:
                    position = f"1+SUMPRODUCT(1*({arguments[0]}>{listed(step.numbers)}))"
                return _unless_empty(f"INDEX({listed(step.texts)},{position})", step.texts)
            case "recode" if len(step.pairs) == 1:  # MATCH needs a list
                old, new = (text_formula(text, listed) if text else "NA()" for text in step.texts[:2])
                return f"IF(EXACT({arguments[0]},{old}),{new},{arguments[0]})"
            case "recode":
                olds, news = listed(step.texts[::2]), listed(step.texts[1::2])
                new = _unless_empty(f"INDEX({news},MATCH(TRUE,EXACT({olds},{arguments[0]}),0))", step.texts)
                return f"IF(OR(EXACT({olds},{arguments[0]})),{new},{arguments[0]})"
        return _SPELLINGS[step.function].format(*arguments, *map(number_text, step.numbers))

    return f'IFERROR({derivation.spelled(spell, lambda step, formula: set_aside(formula))},"")'


def _constant(step: Step, listed: Lister) -> str:
    if step.texts and step.texts[0]:
        return text_formula(step.texts[0], listed)
    if not step.numbers:
        return "NA()"
    value = encoded_cell(Column("", Kind.DATE), step.numbers[0]) if step.type is Type.DATE else step.numbers[0]
    return f"({number_text(value)})" if value < 0 else number_text(value)


def text_formula(text: str, listed: Lister) -> str:
    return text_literal(text) or f"INDEX({listed([text])},1)"


def _unless_empty(formula: str, texts: Sequence[str]) -> str:
    return formula if all(texts) else f'IF({formula}="",NA(),{formula})'
