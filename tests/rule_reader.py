"""Applies a printed rule to a table, going by its words alone. It shares no code with the engine."""

import re

import pandas as pd

_QUOTED = r'"(?:[^"]|"")*"'


def meets(rule, frame):
    """For each row, whether the rule is true of it."""
    met = pd.Series(True, frame.index)
    rule = rule.partition("; ")[0]
    clauses = [] if rule == "All rows" else _split(rule, " and ")
    for clause in clauses:
        is_bracketed = clause.startswith("(")
        title, _, test = (clause[1:-1] if is_bracketed else clause).partition(" is ")
        is_choice = re.search(r" or (?!less|more|earlier|later|lower|higher)", re.sub(_QUOTED, "", test))
        assert is_bracketed or len(clauses) == 1 or not is_choice, f"{rule} needs brackets"
        values = frame[next(name for name in frame if name.replace("_", " ") == title)]
        met &= pd.concat([_holds(words, values) for words in _split(test, ", or ")], axis=1).any(axis=1)
    return met


def _split(text, *marks):
    """At the marks that are outside quotes and brackets."""
    parts, depth = [""], 0
    for token in re.findall("|".join([_QUOTED, *map(re.escape, marks), "."]), text, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token in marks and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _holds(words, values):
    known = values.notna()
    if words == "missing in some cases":
        return known & False
    if words in ("missing", "not missing", "anything"):
        return {"missing": ~known, "not missing": known, "anything": known | True}[words]
    if values.dtype.kind in "fiM":
        return _in_range(words, values)
    labels = values.astype(object)
    for opening in ("not ", "any known value but "):
        if words.startswith(opening):
            is_new = labels.astype(str).str.startswith("new")
            return known & ~labels.isin(_labels(words.removeprefix(opening))) & ~(is_new & (opening != "not "))
    if ends := re.fullmatch(r"(\w+) (?:or (lower|higher)|to (\w+))", words):
        scale = [level for level in values.cat.categories if not level.startswith("new")]
        first, last = scale.index(ends[1]), scale.index(ends[3] or ends[1])
        return labels.isin(scale[0 if ends[2] == "lower" else first : None if ends[2] == "higher" else last + 1])
    return labels.isin(_labels(words))


def _labels(words):
    return [it[1:-1].replace('""', '"') if it.startswith('"') else it for it in _split(words, ", ", " or ")]


def _in_range(words, values):
    def read(text):
        if values.dtype.kind == "M":
            return pd.Timestamp(text)
        return float(re.sub("[$,]", "", text).replace("%", "e-2"))

    if bounds := re.fullmatch(r"(?:over|after) (.+?)(?:, up to (.+))?", words):
        return (values > read(bounds[1])) & (values <= read(bounds[2]) if bounds[2] else True)
    if bounds := re.fullmatch(r"(.+) or (?:less|earlier)", words):
        return values <= read(bounds[1])
    if bounds := re.fullmatch(r"(.+) or (?:more|later)", words):
        return values >= read(bounds[1])
    first, _, last = words.partition(" to ")
    return values.between(read(first), read(last or first))
