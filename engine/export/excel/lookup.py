"""A tree of any size as tables on other sheets, and the short formulas that look a row up in them.

Helper cells first turn each input into a number: itself, a level's position in its list from 1, or `MISSING`.
"""

from collections.abc import Iterator

from engine.data.schema import Column
from engine.export.excel.book import NamedColumn
from engine.export.excel.cells import LARGEST, MISSING, bound_cell, has_number, level_cell, number_text
from engine.export.routes import Routes, Values


def input_formula(index: int, column: Column, cell: str) -> str:
    missing = number_text(MISSING)
    if column.has_levels:
        position = str(len(column.levels) + 1)
        is_text = {isinstance(level_cell(level), str) for level in column.levels}
        if False in is_text:
            position = f"IF(ISTEXT({cell}),{position},IFERROR(MATCH({cell},levels_{index},0),{position}))"
        if True in is_text:  # MATCH alone would ignore capitals, and take * and ? for wildcards
            position = f'IFERROR(MATCH(TRUE,EXACT(levels_{index},{cell}&""),0),{position})'
        return f'IF({cell}="",{missing},{position})'
    return f"IF({has_number(column, cell)},{cell},{missing})"


def node_table(routes: Routes) -> list[NamedColumn]:
    """Each place owns a run of lines. The first whose input lies in its interval names the line to go on from."""
    number_of = {index: number for number, index in enumerate(routes.columns, 1)}
    always = (1, -4 * LARGEST, 4 * LARGEST)
    lines: list[tuple[int, int, float, float, int]] = []
    for fork in routes.forks.values():
        for ask in fork.asks:
            for onward, values in ask.sends.items():
                intervals = _intervals(routes.columns[values.column], values)
                lines += [(fork.place, number_of[values.column], low, high, onward) for low, high in intervals]
        lines.append((fork.place, *always, fork.otherwise))
    lines += [(place, *always, place) for place in range(1, len(routes.outcomes) + 1)]
    places, inputs, lows, highs, onwards = zip(*lines, strict=True)
    last_line = {place: line for line, place in enumerate(places, 1)}
    first_line = {place: line for line, place in reversed(list(enumerate(places, 1)))}
    return [
        ("Place", "places", places),
        ("Input", "inputs", inputs),
        ("Above", "lows", lows),
        ("Up to", "highs", highs),
        ("Next line", "nexts", [first_line[place] for place in onwards]),
        ("Last line of this place", "lasts", [last_line[place] for place in places]),
        ("Input numbers", "numbers", list(number_of.values())),
    ]


def step_formula(line: str, inputs: str) -> str:
    """The line of the node table that follows `line`, for the row whose helper cells are the range `inputs`."""
    last = f"INDEX(lasts,{line})"
    lows, highs, asked = (f"INDEX({name},{line}):INDEX({name},{last})" for name in ("lows", "highs", "inputs"))
    values = f"LOOKUP({asked},numbers,{inputs})"
    return f"IF({last}={line},{line},INDEX(nexts,{line}-1+MATCH(1,({lows}<{values})*({values}<={highs}),0)))"


def _intervals(column: Column, values: Values) -> Iterator[tuple[float, float]]:
    if values.codes is None or values.inverted:  # an inverted set comes last, and takes whatever is left
        yield bound_cell(column, values.low), bound_cell(column, values.high)
        return
    codes = set(values.codes)
    starts, ends = ([code for code in sorted(codes) if code + side not in codes] for side in (-1, 1))
    yield from ((start, end + 1) for start, end in zip(starts, ends, strict=True))
