"""What differs between databases. sqlglot writes each one's names, texts and functions; the rest is listed here."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cache

from engine.base.errors import CoppiceError
from engine.base.wording import listing, quoted

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_NUMBER = "'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$'"
_MARK = "|"


class Chain(Enum):
    """How the steps of a query are linked, so that the result has the table's columns and none of the working ones."""

    JOINED = auto()
    """The rows are numbered and joined back. That is sound only where the numbers can't change within a query."""
    MATCHED = auto()
    """As JOINED, where the numbering is done twice. It follows the values that are read, so only like rows can swap."""
    LATERAL = auto()
    CARRIED = auto()
    """Each step passes the whole row on, and drops working columns by name."""


@dataclass(frozen=True)
class Dialect:
    """In a template, `{x}` is a table's column of any type, and `{t}` is text."""

    name: str
    title: str
    sqlglot: str
    chain: Chain
    double_type: str
    text_type: str
    is_text: str
    """Whether a column of numbers holds them as text."""
    is_number: str
    """Whether a text in lower case is a plain number."""
    whole_type: str = "BIGINT"
    ltrim: str = "LTRIM({t}, '{letters}')"
    to_text: str = "CAST({x} AS {type})"
    number_to_text: str = ""
    date_to_text: str = ""
    """Both default to `to_text`."""
    text_to_number: str = "CAST({t} AS {type})"
    stored_number: str = ""
    """The number in `{x}`, if its text `{t}` may have lost digits."""
    exact: str = "{t}"
    """Makes a comparison tell letter case and accents apart."""
    pads: bool = False
    """Whether = ignores trailing spaces."""
    empty_is_null: bool = False
    has_booleans: bool = False
    has_greatest: bool = True
    capitalises: bool = False
    """Whether names that are not quoted become capitals."""
    text_prefix: str = ""
    unsafe: str = ""
    """A pattern for the characters that the server or its usual client would act on inside quotes."""
    character: str = "CHR({code})"
    least: str = "(SELECT MIN(term) FROM {terms} WHERE {test})"
    """The least `term` of some values that passes a test."""
    terms: tuple[str, str, str] = ("(VALUES {}) AS terms(term)", "({})", ", ")
    """The template of those values, that of each one, and what parts them."""
    step: str = "{title} AS (\n{body}\n)"
    select: str = "SELECT"
    drop: str = "EXCEPT"
    longest_name: int = 128
    """In bytes."""
    most_characters: int = 32_000_000
    most_columns: int = 1000
    most_steps: int = 200
    most_operands: float = math.inf
    """In one expression."""

    @property
    def is_portable(self) -> bool:
        return not self.name

    def identifier(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"' if self.is_portable else _identifier(self.sqlglot, name)

    def column(self, name: str) -> str:
        """A table's column as it is most likely called there."""
        return self.identifier(name.upper() if self.capitalises and _PLAIN_NAME.fullmatch(name) else name)

    def text(self, value: str) -> str:
        if self.is_portable:
            return "'" + value.replace("'", "''") + "'"
        # Every second piece is an unsafe character. Oracle's literals hold 4,000 bytes.
        pieces = re.split(f"([\\x00-\\x1f]{self.unsafe and '|'}{self.unsafe})", value)
        written = [
            self.character.format(code=ord(piece)) if at % 2 else self._literal(piece[start : start + 1000])
            for at, piece in enumerate(pieces)
            for start in range(0, len(piece), 1000)
        ]
        return "''" if not written else written[0] if len(written) == 1 else self.joined(*written)

    def _literal(self, value: str) -> str:
        return ("" if value.isascii() else self.text_prefix) + _literal(self.sqlglot, value)

    def key(self, value: str) -> str:
        """A text to compare with the result of `kept`."""
        return self.text(value + _MARK if self.pads and value.endswith(" ") else value)

    def kept(self, text: str) -> str:
        """The text in a form in which it equals no other."""
        marked = f"CASE WHEN {text} LIKE '% ' THEN {self.joined(text, repr(_MARK))} ELSE {text} END"
        return self.exact.format(t=marked if self.pads else text)

    def unless_empty(self, text: str) -> str:
        return text if self.empty_is_null else f"NULLIF({text}, '')"

    def among(self, value: str, literals: list[str], inverted: bool = False) -> str:
        literals = [it for it in literals if it != "''" or not self.empty_is_null]
        if len(literals) == 1:
            return f"{value} {'<>' if inverted else '='} {literals[0]}"
        lists = (", ".join(literals[at : at + 1000]) for at in range(0, len(literals), 1000))  # Oracle's limit
        tests = [f"{value} {'NOT IN' if inverted else 'IN'} ({it})" for it in lists]
        if not tests:
            return f"{value} IS NOT NULL" if inverted else "1 = 0"
        return tests[0] if len(tests) == 1 else f"({(' AND ' if inverted else ' OR ').join(tests)})"

    def number(self, value: float) -> str:
        """A literal that becomes this very float, although not every database rounds a decimal correctly."""
        short = repr(value).removesuffix(".0")
        is_clear = abs(Fraction(short) - Fraction(value)) < Fraction(math.ulp(value)) * Fraction(49, 100)
        return self._in_range(value, short if is_clear and len(short) <= 15 else f"{value:.17e}")

    def figure(self, value: float) -> str:
        """To its last digit but one. Plain decimals of very different sizes would be rounded to one scale."""
        is_ordinary = value == 0 or 1e-4 <= abs(value) < 1e6
        return repr(value + 0.0).removesuffix(".0") if is_ordinary else self._in_range(value, f"{value:.16e}")

    def _in_range(self, value: float, literal: str) -> str:
        """An Oracle literal is a NUMBER, which holds 1e-130 to 1e126."""
        if self.name != "oracle" or value == 0 or 1e-100 < abs(value) < 1e100:
            return literal
        digits, power = f"{value:.16e}".split("e")
        return f"TO_BINARY_DOUBLE('{digits.replace('.', '')}e{int(power) - 16}')"

    def double(self, value: str) -> str:
        return f"CAST({value} AS {self.double_type})"

    def parsed(self, text: str) -> str:
        return self.text_to_number.format(t=text, type=self.double_type)

    def written(self, column: str, template: str = "") -> str:
        return (template or self.to_text).format(x=column, type=self.text_type)

    def call(self, function: str, *arguments: object) -> str:
        template = _function(self.sqlglot, function, len(arguments))
        return template.format(*arguments)

    def joined(self, *texts: str) -> str:
        return f"CONCAT({', '.join(texts)})" if self.name == "mysql" else f"({self.call('||', *texts)})"

    def part(self, text: str, start: object, length: object = None) -> str:
        if length is None and self.name != "sqlserver":
            return self.call("SUBSTR", text, start)
        return self.call("SUBSTR", text, start, 4000 if length is None else length)

    def after(self, text: str, letters: str) -> str:
        """The text without any of these `letters` at its start."""
        return self.ltrim.format(t=text, letters=letters)


@cache
def _function(dialect: str, name: str, n_arguments: int) -> str:
    marks = [f"argument_{at}_" for at in range(n_arguments)]
    code = " || ".join(marks) if name == "||" else f"{name}({', '.join(marks)})"
    if dialect:
        import sqlglot  # it takes a tenth of a second to load

        code = sqlglot.transpile(code, read="mysql" if name in ("LEAST", "GREATEST") else None, write=dialect)[0]
    return re.sub(r"argument_(\d+)_", r"{\1}", code)


def _identifier(dialect: str, name: str) -> str:
    from sqlglot import exp

    return exp.Identifier(this=name, quoted=True).sql(dialect)


def _literal(dialect: str, value: str) -> str:
    from sqlglot import exp

    return exp.Literal.string(value).sql(dialect)


# A literal takes the type of the column beside it, so it keeps its space only beside text.
_KEEPS_A_SPACE = "CAST(COALESCE(NULLIF({x}, {x}), ' 0') AS VARCHAR(9)) = ' 0'"
_ISO_FORMAT = "'YYYY-MM-DD HH24:MI:SS.FF6'"

PORTABLE = Dialect(
    "",
    "SQLite, DuckDB and PostgreSQL",
    "",
    Chain.JOINED,
    "DOUBLE PRECISION",
    "TEXT",
    # SQLite's literals take no type, but it sorts every number before every text.
    is_text=_KEEPS_A_SPACE + " AND (COALESCE({x}, {x}) >= ' 0' OR CAST({x} AS TEXT) LIKE ' %')",
    is_number=(
        "RTRIM(LTRIM(SUBSTR({t}, 2), '0123456789.'), '0123456789') IN ('', 'e', 'e-', 'e+') AND {t} NOT LIKE '%.%.%'\n"
        "  AND SUBSTR(LTRIM({t}, '+-.'), 1, 1) BETWEEN '0' AND '9' AND RTRIM({t}, 'e+-') = {t}"
    ),
    # Through its text, a REAL of 2.45 is 2.45. SQLite has no short REAL, and its text would drop two digits.
    stored_number=(
        "CASE WHEN CAST(0.1 AS REAL) = CAST(0.1 AS DOUBLE PRECISION)\n"
        "  THEN CAST({x} AS DOUBLE PRECISION) ELSE CAST({t} AS DOUBLE PRECISION) END"
    ),
    has_booleans=True,
    has_greatest=False,
    least="(WITH terms(term) AS (VALUES {terms}) SELECT MIN(term) FROM terms WHERE {test})",
    terms=("{}", "({})", ", "),
    step="{title} AS MATERIALIZED (\n{body}\n)",
    longest_name=63,
    most_columns=1600,
)
_OTHERS = (
    Dialect(
        "sqlserver",
        "SQL Server",
        "tsql",
        Chain.LATERAL,
        "FLOAT",
        "NVARCHAR(4000)",
        is_text=_KEEPS_A_SPACE,
        is_number="{t} LIKE '%[0-9]%' AND {t} NOT LIKE '%[^-+0-9.e]%' AND TRY_CAST({t} AS FLOAT) IS NOT NULL",
        ltrim="SUBSTRING({t}, PATINDEX('%[^{letters}]%', {t} + '|'), 4000)",
        # A FLOAT's own text has six digits, so it is used only if it reads back as the same value.
        number_to_text=(
            "CASE WHEN {x} = CAST({x} AS {type}) THEN CAST({x} AS {type}) "
            "ELSE CONVERT({type}, TRY_CAST({x} AS FLOAT), 3) END"
        ),
        date_to_text="CONVERT({type}, {x}, 121)",
        text_to_number="TRY_CAST({t} AS {type})",
        exact="{t} COLLATE Latin1_General_100_BIN2",
        pads=True,
        has_greatest=False,
        text_prefix="N",
        unsafe=r"\$(?=\()",
        character="NCHAR({code})",
        step="OUTER APPLY (\n{body}\n) AS {title}",  # CROSS APPLY would paste each expression into all that use it
        most_columns=4000,
        most_operands=65_535,
    ),
    Dialect(
        "mysql",
        "MySQL and MariaDB",
        "mysql",
        Chain.MATCHED,
        "DOUBLE",
        "CHAR CHARACTER SET utf8mb4",
        is_text="CHARSET({x}) <> 'binary'",
        is_number=f"{{t}} REGEXP {_NUMBER}",
        whole_type="SIGNED",
        ltrim="REGEXP_REPLACE({t}, '^[{letters}]+', '')",
        to_text="CAST({x} AS {type}) COLLATE utf8mb4_bin",
        # Without the spaces, a step would keep only 22 characters of a double, and so e-3 of e-34.
        number_to_text="RTRIM(CONCAT(CAST({x} AS {type}) COLLATE utf8mb4_bin, SPACE(20)))",
        exact="CAST({t} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        pads=True,
        text_prefix="_utf8mb4",
        unsafe=r"\\",  # what it means depends on NO_BACKSLASH_ESCAPES
        character="_utf8mb4 X'{code:02X}'",
        terms=("JSON_TABLE(JSON_ARRAY({}), '$[*]' COLUMNS (term DOUBLE PATH '$')) AS terms", "{}", ", "),
        step="{title} AS (\n{body}\n  LIMIT 18446744073709551615\n)",  # with a limit, a step is worked out once
        longest_name=64,
        most_characters=16_000_000,
        most_steps=60,
    ),
    Dialect(
        "oracle",
        "Oracle",
        "oracle",
        Chain.LATERAL,
        "BINARY_DOUBLE",
        "VARCHAR2(4000)",
        is_text="SUBSTR(DUMP({x}), 1, 6) IN ('Typ=1 ', 'Typ=96')",
        is_number=f"REGEXP_LIKE({{t}}, {_NUMBER})",
        whole_type="NUMBER(19)",
        to_text="TO_CHAR({x})",
        # The session chooses the decimal mark and the form of a date.
        number_to_text=(
            "CASE WHEN SUBSTR(DUMP({x}), 1, 6) IN ('Typ=1 ', 'Typ=96') THEN TO_CHAR({x}) "
            "ELSE REPLACE(TO_CHAR({x}), ',', '.') END"
        ),
        date_to_text=(
            "CASE WHEN SUBSTR(DUMP({x}), 1, 6) IN ('Typ=1 ', 'Typ=96') THEN TO_CHAR({x}) "
            f"ELSE TO_CHAR(CAST({{x}} AS TIMESTAMP), {_ISO_FORMAT}) END"
        ),
        text_to_number="TO_BINARY_DOUBLE(REPLACE({t}, '.', SUBSTR(TO_CHAR(1.5), 2, 1)))",
        empty_is_null=True,
        capitalises=True,
        unsafe="&",
        terms=("({})", "SELECT {} AS term FROM dual", " UNION ALL "),
        step="CROSS APPLY (\n{body}\n  FROM dual\n) {title}",
        select="SELECT /*+ NO_MERGE */",
        most_operands=65_535,
    ),
    Dialect(
        "snowflake",
        "Snowflake",
        "snowflake",
        Chain.CARRIED,
        "DOUBLE",
        "VARCHAR",
        is_text="TYPEOF(TO_VARIANT({x})) = 'VARCHAR'",
        is_number=f"REGEXP_LIKE({{t}}, {_NUMBER})",
        to_text="COLLATE(CAST({x} AS {type}), '')",
        date_to_text=(
            "CASE WHEN TYPEOF(TO_VARIANT({x})) = 'VARCHAR' THEN COLLATE(CAST({x} AS {type}), '') "
            f"ELSE TO_CHAR(CAST({{x}} AS TIMESTAMP_NTZ), {_ISO_FORMAT}) END"
        ),
        text_to_number="TRY_CAST({t} AS {type})",
        stored_number="CAST({x} AS DOUBLE)",
        has_booleans=True,
        capitalises=True,
        least="CAST(ARRAY_MIN(FILTER({terms}, term DOUBLE -> {test})) AS DOUBLE)",
        terms=("ARRAY_CONSTRUCT({})", "{}", ", "),
        drop="EXCLUDE",
        longest_name=255,
        most_characters=1_000_000,
        most_columns=2000,
    ),
    Dialect(
        "bigquery",
        "BigQuery",
        "bigquery",
        Chain.CARRIED,
        "FLOAT64",
        "STRING",
        is_text="TYPEOF({x}) = 'STRING'",
        is_number=f"REGEXP_CONTAINS({{t}}, {_NUMBER})",
        to_text="COLLATE(CAST({x} AS {type}), '')",
        text_to_number="SAFE_CAST({t} AS {type})",
        has_booleans=True,
        terms=("UNNEST([{}]) AS term", "{}", ", "),
        longest_name=300,
        most_characters=1_024_000,
        most_columns=10_000,
    ),
    Dialect(
        "spark",
        "Spark and Databricks",
        "spark",
        Chain.LATERAL,
        "DOUBLE",
        "STRING",
        is_text="TYPEOF({x}) = 'string'",
        is_number=f"{{t}} RLIKE {_NUMBER}",
        ltrim="TRIM(LEADING '{letters}' FROM {t})",
        has_booleans=True,
        unsafe=r"\$(?=\{)",
        least="ARRAY_MIN(FILTER({terms}, term -> {test}))",
        terms=("ARRAY({})", "{}", ", "),
        step="CROSS JOIN LATERAL (\n{body}\n) AS {title}",
        longest_name=255,
        most_characters=8_000_000,
        most_columns=10_000,
    ),
)
DIALECTS = {it.name: it for it in (PORTABLE, *_OTHERS)}
NAMES = tuple(it.name for it in _OTHERS)
_ALSO = {"sqlite": "", "duckdb": "", "postgresql": "", "postgres": "", "mariadb": "mysql", "databricks": "spark"}


def dialect_named(name: str | None) -> Dialect:
    key = str(name or "").lower().replace(" ", "")
    if (found := DIALECTS.get(_ALSO.get(key, key))) is None:
        raise CoppiceError(
            f"There is no SQL dialect {quoted(name)}. Choose {listing(NAMES, 'or')}, or none for {PORTABLE.title}."
        )
    return found
