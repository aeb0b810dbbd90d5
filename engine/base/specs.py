"""A setting is declared once, as a dataclass field. Forms, flags, checks and the reference all read its spec."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, Literal

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.typed_numbers import TwoReadings, typed_number, with_plain_digits
from engine.base.wording import listing, quoted

SpecKind = Literal[
    "choice", "choices", "integer", "number", "flag", "text", "texts", "class", "column", "columns", "costs"
]
Costs = tuple[tuple[str, str, float], ...]
"""(true class, predicted class, cost) for each mistake that does not cost 1."""

_YES_AND_NO = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclasses.dataclass(frozen=True)
class Spec:
    kind: SpecKind
    title: str
    help: str
    options: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """For a choice: each value's title."""
    low: float = -math.inf
    high: float = math.inf
    none_means: str = ""
    """What `None` stands for, such as "No limit". Empty where `None` is not allowed."""
    allows_share: bool = False
    """Whether a number of rows may instead be a share of them, which is kept as text such as "2%"."""
    applies: Callable[[Any], bool] = lambda settings: True
    """Whether the setting has any effect, given the others."""
    name: str = ""
    default: Any = None

    def check(self, value: Any) -> Any:
        """The value in its stored form, or an error that says what is allowed."""
        if value is None and self.none_means:
            return None
        try:
            return self._stored(value)
        except (TypeError, ValueError, OverflowError):
            raise CoppiceError(f"{self.name} must be {self.allowed}, not {quoted(value)}.") from None

    def parse(self, text: str, decimal_comma: bool = False) -> Any:
        """The value that `text` stands for in a field or on a command line."""
        word = text.strip().lower()
        if self.none_means and word in ("none", "") and word not in self.options:
            return None
        value: Any = text
        try:
            if self.allows_share and word.endswith("%"):
                value = word
            elif self.kind in ("integer", "number"):
                value = typed_number(word, decimal_comma, whole=self.kind == "integer")
            elif self.kind == "flag":
                value = _YES_AND_NO.get(word, text)
            elif self.kind == "choice":
                value = word
            elif self.kind == "costs" or (self.kind, word[:1]) in (("columns", "["), ("texts", "{")):
                value = json.loads(text)
            elif self.kind == "texts":
                value = [[part.strip() for part in text.split("=", 1)]]
            elif self.kind in ("columns", "choices"):
                value = [part.strip() for part in text.split(",") if part.strip()]
            return self.check(value)
        except TwoReadings as error:
            raise TwoReadings(f"{self.name}: {error}") from None
        except (ValueError, CoppiceError):
            raise CoppiceError(f"{self.name} must be {self.allowed}, not {quoted(text)}.") from None

    @property
    def allowed(self) -> str:
        if self.kind in ("integer", "number"):
            noun = "a whole number" if self.kind == "integer" else "a number"
            upper = f" to {self.high:,.10g}" if math.isfinite(self.high) else " up"
            share = ", or a share of the rows up to 50%, such as 2%" if self.allows_share else ""
            return f"{noun} from {self.low:,.10g}{upper}{share}"
        return {
            "choice": listing(list(self.options), "or"),
            "choices": f"a list out of {listing(list(self.options))}",
            "flag": "true or false",
            "text": "some text",
            "texts": 'a text for each column, as NAME=TEXT or as {"name": "text"}',
            "class": "one of the target's classes",
            "column": "a column's name",
            "columns": "a list of column names",
            "costs": 'costs of 0 or more by true and predicted class, such as {"bad": {"good": 5}}',
        }[self.kind]

    def _stored(self, value: Any) -> Any:
        if self.allows_share and isinstance(value, str) and value.rstrip().endswith("%"):
            share = float(with_plain_digits(value).removesuffix("%"))
            _require(0 < share <= 50)
            return f"{np.format_float_positional(share, trim='-')}%"
        if self.kind in ("integer", "number"):
            is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
            _require(is_number and self.low <= value <= self.high)
            _require(self.kind == "number" or value == int(value))
            return float(value) if self.kind == "number" else int(value)
        if self.kind == "flag":
            _require(isinstance(value, bool | np.bool_))
            return bool(value)
        if self.kind == "choice":
            _require(value in self.options)
            return value
        if self.kind == "class":
            _require(isinstance(value, str | Real | np.bool_))
            return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
        if self.kind in ("text", "column"):
            _require(isinstance(value, str | int))
            return str(value)
        if self.kind == "costs":
            return _stored_costs(value)
        if self.kind == "texts":
            pairs = tuple((str(name), text) for name, text in dict(value or ()).items())
            _require(all(isinstance(text, str) for _, text in pairs))
            "".join(name + text for name, text in pairs).encode()  # no file could hold half a character
            return pairs
        names = (value,) if isinstance(value, str) else tuple(str(name) for name in (() if value is None else value))
        _require(self.kind == "columns" or all(name in self.options for name in names))
        return names


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _stored_costs(value: Mapping[Any, Any] | Iterable[Any]) -> Costs:
    if isinstance(value, Mapping):
        value = [(truth, guess, cost) for truth, row in value.items() for guess, cost in dict(row).items()]
    costs = tuple((str(truth), str(guess), float(cost)) for truth, guess, cost in value)
    _require(all(0 <= cost < math.inf for _, _, cost in costs))
    return costs


def setting(default: Any, kind: SpecKind, title: str, help: str, **details: Any) -> Any:
    """Declare a dataclass field together with its spec."""
    return dataclasses.field(default=default, metadata={"spec": Spec(kind, title, help, default=default, **details)})


def specs_of(settings_type: type[Any]) -> dict[str, Spec]:
    return {
        field.name: dataclasses.replace(field.metadata["spec"], name=field.name)
        for field in dataclasses.fields(settings_type)
        if "spec" in field.metadata
    }
