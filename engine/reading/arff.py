"""Weka's ARFF: declared attributes, then comma-separated rows, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.reading.cells import columns_of
from engine.reading.declared import Columns, declared_columns
from engine.reading.receipt import Declared, Receipt, Remark, excerpt

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_NEEDS_TOKENS = re.compile(r"""['"%{\s]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_number: bool
    levels: tuple[str, ...]
    omitted: str
    """The token that a sparse row means by leaving this attribute out."""


_WEIGHT = _Attribute("sample weight", True, (), "1")


def read_arff(lines: Iterator[str], n_lines: int, receipt: Receipt, progress: Progress) -> Columns:
    numbered = ((number, text) for number, line in enumerate(lines, 1) if (text := line.strip()) and text[0] != "%")
    attributes = []
    for _, line in numbered:
        if line.lower().startswith("@data"):
            break
        if declaration := _ATTRIBUTE.fullmatch(line):
            attributes.append(_attribute(*declaration.groups()))
    columns = columns_of((_row(number, line, attributes) for number, line in numbered), progress, n_lines)
    if not columns:
        raise CoppiceError("it has no rows after @data")
    *columns, weights = columns
    typed = [_typed(attribute, texts) for attribute, texts in zip(attributes, columns, strict=True)]
    if weights.null_count < len(weights):
        typed.append(_typed(_WEIGHT, weights.fill_null("1")))
        receipt.notes.append(f"The rows' weights are in the last column, {excerpt(_WEIGHT.name)}.")
    return declared_columns(typed, receipt)


def _attribute(name: str, kind: str) -> _Attribute:
    if kind.lower().startswith("relational"):
        raise CoppiceError(f"{excerpt(name)} is a relational attribute, which no flat table can hold")
    listed = [token for token in _tokens(kind) if token not in "{}"] if kind.startswith("{") else []
    is_number = kind.lower().startswith(("numeric", "real", "integer"))
    return _Attribute(_unquoted(name), is_number, tuple(dict.fromkeys(map(_unquoted, listed))), next(iter(listed), "0"))


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _row(number: int, line: str, attributes: list[_Attribute]) -> list[str | None]:
    """Its values, and then its weight if it has one."""
    tokens = _tokens(line) if _NEEDS_TOKENS.search(line) else line.rstrip(",").split(",")
    weight = None
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        tokens, weight, line = tokens[:-3], tokens[-2], line[: line.rindex("{")].rstrip(", \t")
    if tokens[:1] == ["{"] and "}" in tokens:
        pairs = tokens[1 : tokens.index("}")]
        tokens = [attribute.omitted for attribute in attributes]
        for place, value in zip(pairs[::2], [*pairs[1::2], None], strict=False):
            if value is None or not place.isdecimal() or int(place) >= len(tokens):
                raise CoppiceError(f"line {number:,} does not pair attribute numbers with values")
            tokens[int(place)] = value
    if len(tokens) != len(attributes):
        # Weka wants quotes around a value with a space in it, but other programs leave them off.
        tokens = [token.strip() for token in line.split(",")]
    if len(tokens) != len(attributes):
        raise CoppiceError(f"line {number:,} has {len(tokens):,} values for {len(attributes):,} attributes")
    return [*(None if token in ("?", "") else _unquoted(token) for token in tokens), weight]


def _typed(attribute: _Attribute, texts: pa.ChunkedArray) -> Declared:
    if attribute.levels:
        levels = pc.unique(pa.chunked_array([pa.array(attribute.levels), *texts.drop_null().chunks]))
        codes = pc.index_in(texts, levels).combine_chunks()
        return Declared(attribute.name, pa.DictionaryArray.from_arrays(codes, levels))
    try:
        return Declared(attribute.name, texts.cast(pa.float64()) if attribute.is_number else texts)
    except pa.ArrowInvalid:
        return Declared(attribute.name, texts, [Remark("declared as numbers, but it holds other text too", doubt=True)])
