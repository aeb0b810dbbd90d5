"""A formula's text as a syntax tree. sqlglot parses it, once its words are known to be a spreadsheet's and not SQL."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import SqlglotError
from sqlglot.parser import Parser
from sqlglot.tokens import Token, TokenType

from engine.base.wording import quoted, suggestion
from engine.formula.definitions import FUNCTIONS, MOST_CHARACTERS, MOST_DEPTH, QUOTED, FormulaError

_MOST_OPERATORS = 200
_OPERATORS = {
    "+": (TokenType.PLUS, exp.Add),
    "-": (TokenType.DASH, exp.Sub),
    "*": (TokenType.STAR, exp.Mul),
    "/": (TokenType.SLASH, exp.Div),
    "^": (TokenType.CARET, exp.Pow),
    "=": (TokenType.EQ, exp.EQ),
    "<>": (TokenType.NEQ, exp.NEQ),
    "<": (TokenType.LT, exp.LT),
    "<=": (TokenType.LTE, exp.LTE),
    ">": (TokenType.GT, exp.GT),
    ">=": (TokenType.GTE, exp.GTE),
}
_SIGNS: dict[type, str] = {node: sign for sign, (_, node) in _OPERATORS.items()}
_MARKS = {"(": TokenType.L_PAREN, ")": TokenType.R_PAREN, ",": TokenType.COMMA}
_AS_PASTED = {"−": "-", "–": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "<>", "!=": "<>", ";": ","}


@dataclass(frozen=True)
class Node:
    head: str
    """An operator, a key of `FUNCTIONS`, "negate", or for a leaf "column", "text", "number" or "flag"."""
    place: int
    arguments: tuple[Node, ...] = ()
    value: Any = None


class _SpreadsheetParser(Parser):
    """Every function is a plain call, `^` is a power, and all comparisons rank alike."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {}
    NO_PAREN_FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {}
    BITWISE: ClassVar[dict[TokenType, Any]] = {}
    EXPONENT: ClassVar[dict[TokenType, Any]] = {TokenType.CARET: exp.Pow}
    EQUALITY: ClassVar[dict[TokenType, Any]] = {}
    COMPARISON: ClassVar[dict[TokenType, Any]] = {**Parser.COMPARISON, TokenType.EQ: exp.EQ, TokenType.NEQ: exp.NEQ}


@lru_cache(256)
def parse(text: str) -> Node:
    """Raises `FormulaError`, with the place, for anything that is not a formula."""
    if len(text) > MOST_CHARACTERS:
        raise FormulaError(f"A formula may have {MOST_CHARACTERS:,} characters, and this one has {len(text):,}.")
    words = _words(text)
    _check_order(words, len(text.rstrip()))
    # The parser sees a stand-in for each name and value, so that it can take none of them for SQL.
    tokens = [_token(word, number) for number, word in enumerate(words)]
    try:
        (tree,) = _SpreadsheetParser(dialect=Dialect()).parse(tokens, text)
        return _node(tree, words)
    except (SqlglotError, RecursionError):
        raise FormulaError("The formula is too involved to read. Split it into two columns.") from None


def _words(text: str) -> list[Node]:
    """Where semicolons part the arguments, as in much of Europe, a comma is a decimal mark."""
    mark = "[.,]" if ";" in QUOTED.sub("", text) else r"\."
    pattern = re.compile(
        rf"(?P<quoted>{QUOTED.pattern}|“[^”]*”)|(?P<number>(?:\d+{mark}?\d*|{mark}\d+)(?:[eE][-+]?\d+)?)(?P<percent>%)?"
        r"|(?P<name>[^\W\d]\w*)|<=|>=|<>|!=|\S"
    )
    words = []
    for found in pattern.finditer(text):
        word, place = found[0], found.start()
        if found["quoted"] and word[0] == "[":
            words.append(Node("column", place, value=word[1:-1].replace("]]", "]")))
        elif found["quoted"]:
            words.append(Node("text", place, value=word[1:-1].replace('""', '"')))
        elif found["number"]:
            words.append(Node("number", place, value=_number(found["number"], bool(found["percent"]), place)))
        elif found["name"]:
            words.append(_named(word, place, text[found.end() :].lstrip().startswith("(")))
        elif (sign := _AS_PASTED.get(word, word)) in _OPERATORS or sign in _MARKS:
            words.append(Node(sign, place))
        else:
            raise FormulaError(_STRAYS.get(word, f"{quoted(word)} has no meaning in a formula."), place)
    return words[1:] if words and words[0].head == "=" else words


_STRAYS = {
    "[": "This column's name has no closing ].",
    '"': "This text has no closing quote.",
    "'": 'Text goes in double quotes, as in "yes".',
}


def _number(digits: str, is_percent: bool, place: int) -> float:
    mantissa, _, power = digits.replace(",", ".").lower().partition("e")
    if len(power) > 4 or not (value := float(f"{mantissa}e{int(power or 0) - 2 * is_percent}")) < 1e300:
        raise FormulaError("This number is out of range.", place)
    return value


def _named(word: str, place: int, is_call: bool) -> Node:
    name = word.upper()
    if is_call and name in FUNCTIONS:
        return Node(name, place)
    if is_call:
        raise FormulaError(f"There is no function {quoted(word)}.{suggestion(word, FUNCTIONS)}", place)
    if name in ("TRUE", "FALSE"):
        return Node("flag", place, value=name == "TRUE")
    if name in FUNCTIONS:
        raise FormulaError(f"Write {FUNCTIONS[name]}, or [{word}] for a column.", place)
    raise FormulaError(f'A column goes in square brackets, as in [{word}], and text in quotes, as in "{word}".', place)


def _check_order(words: list[Node], end: int) -> None:
    """Values and operators take turns, and brackets match. SQL allows much else, and its errors speak of SQL."""
    if not words:
        raise FormulaError("The formula is empty.")
    if sum(word.head in _OPERATORS for word in words) > _MOST_OPERATORS:
        raise FormulaError(f"A formula may have {_MOST_OPERATORS} operators. Split it into two columns.")
    opened: list[int] = []
    wants_value = True
    for at, word in enumerate(words):
        follows_value = word.head in _OPERATORS or word.head in (")", ",")
        if wants_value and follows_value and word.head not in ("+", "-"):
            raise FormulaError(f"A value is missing before {quoted(word.head)}.", word.place)
        if not wants_value and not follows_value:
            raise FormulaError("An operator or a comma is missing before this.", word.place)
        if word.head == "(":
            opened.append(at)
            if len(opened) > MOST_DEPTH:
                raise FormulaError(f"Brackets may go {MOST_DEPTH} deep. Split the formula in two.", word.place)
        elif word.head == ")" and not opened:
            raise FormulaError("This bracket closes nothing.", word.place)
        elif word.head == ")":
            opened.pop()
        elif word.head == "," and not (opened and opened[-1] and words[opened[-1] - 1].head in FUNCTIONS):
            raise FormulaError("A comma only parts a function's arguments. Write numbers like 1250.5.", word.place)
        wants_value = word.value is None and word.head != ")"
    if wants_value:
        raise FormulaError("A value is missing at the end.", end)
    if opened:
        raise FormulaError("This bracket is never closed.", words[opened[-1]].place)


def _token(word: Node, number: int) -> Token:
    if word.value is not None:
        return Token(TokenType.NUMBER, str(number))
    if word.head in FUNCTIONS:
        return Token(TokenType.VAR, f"f{number}")
    return Token(_MARKS.get(word.head) or _OPERATORS[word.head][0], word.head)


def _node(tree: Any, words: list[Node]) -> Node:
    if isinstance(tree, exp.Literal):
        return words[int(tree.name)]
    if isinstance(tree, exp.Paren):
        return _node(tree.this, words)
    if isinstance(tree, exp.Anonymous):
        word = words[int(tree.name[1:])]
        return Node(word.head, word.place, tuple(_node(it, words) for it in tree.expressions))
    if isinstance(tree, exp.Neg):
        inner = _node(tree.this, words)
        if inner.head == "number":
            return Node("number", inner.place, value=-inner.value)
        return Node("negate", inner.place, (inner,))
    if type(tree) not in _SIGNS:
        raise FormulaError("This is not a formula.")
    first = _node(tree.this, words)
    return Node(_SIGNS[type(tree)], first.place, (first, _node(tree.expression, words)))
