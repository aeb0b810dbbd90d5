"""Numbers, times and dates from a column of any type, as `export/readings.py` describes. NULL if a value is neither.

Three databases have no regular expressions, so text is checked by its *shape*, in which every digit is a 0. A bar is
added to a text that could be cut down to nothing, since in Oracle that is NULL.
"""

from functools import reduce

from engine.export.dialects import Dialect
from engine.export.readings import Reading
from engine.export.routes import last_moment
from engine.export.sql.steps import Steps, case

MIDNIGHT = "0000-00-00 00:00:00.0000000"
_LARGEST = 1.79e308
"""Stands for infinity, which some databases lack."""
_NO_SUCH_DAYS = "('02-30', '02-31', '04-31', '06-31', '09-31', '11-31')"
_PARTINGS = "('/', '.', '-')"


class Parser:
    """Reads one of the table's columns. Each method returns the value, and the trimmed text in lower case."""

    def __init__(self, steps: Steps, reading: Reading) -> None:
        self._steps, self._reading, self._sql = steps, reading, steps.dialect
        self._raw = steps.source(reading.column.name)

    def lowered(self, template: str = "") -> str:
        return self._hold("text", f"LOWER(TRIM({self._sql.written(self._raw, template)}))")

    def number(self) -> tuple[list[tuple[str, str]], str]:
        """The value as the branches of a CASE."""
        sql, reading, raw = self._sql, self._reading, self._raw
        text = self.lowered(sql.number_to_text)
        is_plain, is_text = sql.is_number.format(t=text), sql.is_text.format(x=raw)
        # PostgreSQL won't cast a boolean to a double, even where it is not asked to.
        may_be_boolean = "true" in reading.folded
        value = sql.parsed(text) if may_be_boolean or not sql.stored_number else sql.stored_number.format(x=raw, t=text)
        if reading.decimal == ",":  # as text, 1.234 may be over a thousand
            is_plain += f"\n  AND NOT ({text} LIKE '%_.___' AND {text} NOT LIKE '%e%' AND {is_text})"
        if reading.unit == "%":  # as text, 35 may have lost its sign
            value = f"CASE WHEN ABS({sql.parsed(text)}) <= 1 OR NOT ({is_text})\nTHEN {value} END"
        branches = [(is_plain, value)]
        if reading.unit or reading.decimal == "," or reading.spelling.grouped or reading.spelling.negative:
            digits = self._digits(text)
            branches.append((sql.is_number.format(t=digits), sql.parsed(digits)))
        largest = f"CASE WHEN {text} LIKE '-%' THEN {sql.number(-_LARGEST)} ELSE {sql.number(_LARGEST)} END"
        return [*branches, (f"{text} IN ('inf', '-inf', 'infinity', '-infinity')", largest)], text

    def _digits(self, text: str) -> str:
        """Without its unit, its brackets and its thousands marks, and with a decimal point."""
        sql, reading = self._sql, self._reading
        point, mark = (".", ",") if reading.decimal == "." else (",", ".")
        length = sql.call("LENGTH", text)
        signs = [(f"{text} LIKE '(%)'", sql.joined("'-'", sql.part(text, 2, f"{length} - 2")))]
        for ending in ("dr", "cr") if reading.spelling.negative else ():
            sign = "'-'" if ending[0] == reading.spelling.negative[0] else "'+'"
            signs.append((f"{text} LIKE '%_{ending}'", sql.joined(sign, sql.part(text, 1, f"{length} - 2"))))
        spaces = dict.fromkeys(filter(None, (reading.unit.lower(), "\xa0", "\u202f")), " ")
        bare = self._replaced(case(signs, text), spaces | {"-  ": "-", "- ": "-", "+ ": "+"})
        bare = self._hold("bare", f"TRIM({bare})")
        marks = {" ": "#", mark: "#" if reading.spelling.grouped else "?", point: "."}
        marked = self._hold("marked", self._replaced(bare, marks))
        shape = self._shape(marked)
        wrong = ("%#0000%", "%0000#%", "%.%#%", "#%", "-#%", "+#%")
        tests = [f"REPLACE({shape}, '#000', '0') NOT LIKE '%#%'", *(f"{shape} NOT LIKE '{it}'" for it in wrong)]
        tests += [f"{marked} NOT LIKE '0%#%'", f"{marked} NOT LIKE '-0%#%'", f"{text} NOT LIKE '%#%'"]
        digits = f"REPLACE({marked}, '#', '')"
        if reading.unit == "%":
            tests.append(f"REPLACE({text}, '%', '?') <> {text}")
            digits = sql.joined(digits, "'e-2'")
        lines = (" AND ".join(tests[at : at + 4]) for at in range(0, len(tests), 4))
        return self._hold("digits", case([("\n  AND ".join(lines), digits)]))

    def time(self) -> tuple[str, str]:
        """In seconds."""
        sql, text = self._sql, self.lowered()
        is_am, is_pm = f"{text} LIKE '%_am'", f"{text} LIKE '%_pm'"
        cut = f"TRIM({sql.part(text, 1, sql.call('LENGTH', text) + ' - 2')})"
        clock = self._hold("clock", f"CASE WHEN {is_am} OR {is_pm} THEN {cut} ELSE {text} END")
        shape = self._shape(clock)
        tail = self._hold("tail", sql.after(sql.joined(sql.part(shape, 2), "'|'"), "0"))
        width = f"{sql.call('LENGTH', clock)} - {sql.call('LENGTH', tail)} + 1"
        forms = f"{tail} IN (':00|', ':00:00|') OR {tail} LIKE ':00.0%' OR {tail} LIKE ':00:00.0%'"
        is_time = (
            f"({shape} LIKE '0%' OR {shape} LIKE '-0%') AND ({forms})\n"
            f"  AND REPLACE({tail}, '0', '') IN (':|', '::|', ':.|', '::.|')"
        )
        first = self._hold("first", case([(is_time, f"ABS({sql.parsed(sql.part(clock, 1, width))})")]))
        rest = self._hold("rest", case([(is_time, sql.part(clock, f"{width} + 2"))]))
        minutes = f"60 * {sql.parsed(sql.part(rest, 1, 2))}"
        short = f"{rest} LIKE '__.%'" + f" OR {clock} = {text}" * self._reading.spelling.in_minutes
        size = case(
            [
                (f"{rest} LIKE '__:%'", f"3600 * {first} + {minutes} + {sql.parsed(sql.part(rest, 4))}"),
                (short, f"60 * {first} + {sql.parsed(rest)}"),
            ],
            f"3600 * {first} + {minutes}",
        )
        is_over = f"{sql.part(rest, 1, 1)} > '5' OR {rest} LIKE '__:%' AND {sql.part(rest, 4, 1)} > '5'"
        size = self._hold("size", case([(is_over, "NULL")], size))
        noon = f"CASE WHEN {is_pm} AND {first} < 12 THEN 43200 WHEN {is_am} AND {first} = 12 THEN -43200 ELSE 0 END"
        branches = [
            (f"{clock} = {text}", f"CASE WHEN {text} LIKE '-%' THEN -{size} ELSE {size} END"),
            (f"{first} <= 12 AND {text} NOT LIKE '-%' AND {rest} NOT LIKE '__.%'", f"{size} + {noon}"),
        ]
        return case(branches), text

    def date(self) -> tuple[str, str]:
        """As text of 26 characters, which sorts in time order and is the one form that every database shares."""
        sql = self._sql
        text = self._stored_date() if sql.is_portable else self.lowered(sql.date_to_text)
        iso = self._reordered(text) if self._reading.spelling.date_order else text
        early = sql.joined(sql.part(iso, 1, 11), "'0'", sql.part(iso, 12))
        iso = self._hold(
            "iso", sql.joined(f"CASE WHEN {iso} LIKE '__________ _:%' THEN {early} ELSE {iso} END", "' |'")
        )
        zone = self._hold("zone", sql.after(sql.part(iso, 12), "0123456789:."))
        stamp = sql.part(iso, 1, f"{sql.call('LENGTH', iso)} - {sql.call('LENGTH', zone)}")
        stamp = self._hold("stamp", f"RTRIM(REPLACE({stamp}, 't', ' '))")
        moment = self._hold("moment", padded(sql, stamp))
        zones = f"LTRIM({zone}) IN ('|', 'z |', 'utc |', 'gmt |', '+00 |', '+00:00 |', '+0000 |')"
        if not self._reading.spelling.in_utc:
            zones = f"({zones} OR LTRIM({zone}) LIKE '+%' OR LTRIM({zone}) LIKE '-%')"
        is_date = (
            f"{self._shape(moment)} = '{MIDNIGHT[:26]}' AND {sql.call('LENGTH', stamp)} >= 10\n"
            f"  AND {sql.part(moment, 6, 2)} BETWEEN '01' AND '12' AND {sql.part(moment, 9, 2)} BETWEEN '01' AND '31'\n"
            f"  AND {sql.part(moment, 6, 5)} NOT IN {_NO_SUCH_DAYS} AND {sql.part(moment, 12, 2)} <= '23'\n"
            f"  AND {sql.part(moment, 15, 1)} <= '5' AND {sql.part(moment, 18, 1)} <= '5'\n"
            f"  AND ({sql.part(moment, 6, 5)} <> '02-29' OR {_is_leap(sql, moment)})\n"
            f"  AND {zones}"
        )
        return case([(is_date, moment)]), text

    def _stored_date(self) -> str:
        """A session chooses how its dates are written, and in which zone. A known date of the same type shows how."""
        raw = self._raw
        known = f"CAST(COALESCE(NULLIF({raw}, {raw}), '2001-02-03') AS TEXT)"
        style = self._hold("style", f"CASE WHEN {raw} IS NOT NULL THEN {known} END")
        local = f"CAST(CAST({raw} AS TIMESTAMPTZ) AS TIMESTAMP)"
        in_utc = f"{local} + (CAST({raw} AS TIMESTAMPTZ) - CAST(CAST({local} AS TEXT) || '+00' AS TIMESTAMPTZ))"
        has_zone = f"{style} LIKE '__________ __:__:___%'"
        shown = self._hold("shown", case([(has_zone, f"CAST({in_utc} AS TEXT)")], f"CAST({raw} AS TEXT)"))
        orders = [
            (
                f"{style} LIKE '{pattern}'",
                f"SUBSTR({shown}, 7, 4) || '-' || SUBSTR({shown}, {month}, 2) || '-' || SUBSTR({shown}, {day}, 2) "
                f"|| SUBSTR({shown}, 11)",
            )
            for pattern, month, day in (("03_02_2001%", 4, 1), ("02_03_2001%", 1, 4))
        ]
        return self._hold("text", case(orders, f"LOWER(TRIM({shown}))"))

    def _reordered(self, text: str) -> str:
        """Three figures in the file's order, as year, month and day."""
        sql, spelling = self._sql, self._reading.spelling

        def parts_at(value: str, *places: int) -> str:
            return " AND ".join(f"{sql.part(value, at, 1)} IN {_PARTINGS}" for at in places)

        def widened(value: str, *options: tuple[str, int]) -> str:
            """With a 0 after so many characters, for the first test that passes."""
            zero = [(test, sql.joined(sql.part(value, 1, at), "'0'", sql.part(value, at + 1))) for test, at in options]
            return self._hold("wide", case(zero, value))

        wide = self._hold("wide", sql.joined(case([(parts_at(text, 2), sql.joined("'0'", text))], text), "' |'"))
        wide = widened(wide, (parts_at(wide, 3, 5), 3), (parts_at(wide, 5, 7), 5))
        wide = widened(wide, (f"{parts_at(wide, 5, 8)} AND {wide} LIKE '_________ %'", 8))
        places = {"dmy": (4, 1), "mdy": (1, 4)}.get(spelling.date_order)

        def ordered(year: str, month: int, day: int, rest: int) -> str:
            return sql.joined(
                year, "'-'", sql.part(wide, month, 2), "'-'", sql.part(wide, day, 2), sql.part(wide, rest)
            )

        century, last = divmod(spelling.last_year, 100)
        short = sql.part(wide, 7 if places else 1, 2)
        year = sql.joined(f"CASE WHEN {short} <= '{last:02}' THEN '{century}' ELSE '{century - 1}' END", short)
        branches = [(f"{parts_at(wide, 3, 6)} AND {wide} LIKE '________ %'", ordered(year, *(places or (4, 7)), 9))]
        if places:
            branches.append((parts_at(wide, 3, 6), ordered(sql.part(wide, 7, 4), *places, 11)))
        branches.append((parts_at(wide, 5, 8), ordered(sql.part(wide, 1, 4), 6, 9, 11)))
        return self._hold("ordered", f"REPLACE({case(branches)}, ' |', '')")

    def _shape(self, text: str) -> str:
        return self._hold("shape", self._replaced(text, dict.fromkeys("123456789", "0")))

    def _replaced(self, text: str, changes: dict[str, str]) -> str:
        sql, pairs = self._sql, [pair for pair in changes.items() if pair[0] != pair[1]]
        return reduce(lambda code, pair: f"REPLACE({code}, {sql.text(pair[0])}, {sql.text(pair[1])})", pairs, text)

    def _hold(self, role: str, code: str) -> str:
        return self._steps.about(self._reading.column.name, role, code)


def _is_leap(sql: Dialect, moment: str) -> str:
    """By its digits, since a database may try a cast before the test that guards it."""
    digits = f"CASE WHEN {moment} LIKE '__00%' THEN {sql.part(moment, 1, 2)} ELSE {sql.part(moment, 3, 2)} END"
    return sql.among(digits, [f"'{it:02}'" for it in range(4, 100, 4)])


def padded(sql: Dialect, stamp: str) -> str:
    """An ISO date, with or without a time, to the microsecond."""
    rest = sql.part(f"'{MIDNIGHT}'", f"{sql.call('LENGTH', stamp)} + 1")
    return sql.part(sql.joined(stamp, rest), 1, 26)


def text_of(sql: Dialect, number: str) -> str:
    """Some databases would write 12 as 12.0."""
    whole = sql.written(f"CAST({number} AS {sql.whole_type})")
    is_whole = f"{number} = FLOOR({number}) AND ABS({number}) < 1e18"
    return f"CASE WHEN {is_whole} THEN {whole} ELSE {sql.written(number, sql.number_to_text)} END"


def moment(seconds: float) -> str:
    return last_moment(seconds).isoformat(" ", "microseconds")
