"""Text that could be read as numbers, but whose spelling shows it to be codes."""

import pyarrow as pa
import pyarrow.compute as pc

from engine.reading.cells import matches, searched
from engine.reading.receipt import excerpt

_VERSION = r"\d{1,3}(?:\.(?:\d|[12]\d|30))?"
_WITH_LETTER = r"\d\d+E\d+"
"""A program that writes an exponent puts one digit before it, and most give it a sign."""
_ANSWERS = r"[1-9]\d?(?:,[1-9]\d?)*"


def may_be_codes(texts: pa.Array) -> bool:
    """From the top of a column alone: whether all of it deserves a look."""
    if not pc.any(searched(texts, r"\dE\d|,|\.[123]0$")).as_py():
        return False
    filled = texts.filter(matches(texts, r"-?\d.*"))
    return bool(
        matches(filled, _WITH_LETTER).any()
        or (matches(filled, r"\d+\.\d\d").any() and matches(filled, _VERSION).all())
        or (matches(filled, r".*,.*").any() and matches(filled, _ANSWERS).all() and _are_rising(pc.unique(filled)))
    )


def why_codes(texts: pa.Array) -> str:
    """What shows these distinct texts to be codes, as half a sentence. Empty if nothing does."""
    if not may_be_codes(texts):
        return ""
    if (lettered := matches(texts, _WITH_LETTER)).any():
        is_amount = matches(texts, r".*[-+.,].*").any()
        return (
            "" if is_amount else f"{excerpt(texts.filter(lettered)[0].as_py())} looks like a code, not a power of ten"
        )
    known = set(texts.to_pylist())
    if twin := min((text for text in known if "." in text and f"{text}0" in known), default=None):
        return f"{excerpt(twin)} and {excerpt(twin + '0')} look like two versions"
    lists = sorted(text.split(",") for text in known if "," in text)
    answers = {answer for listed in lists for answer in listed}
    # Half marks, such as 1,5 and 2,5, all end alike.
    if len({listed[-1] for listed in lists}) > 1 and 2 * len(answers & known) > len(answers):
        return f"{excerpt(','.join(lists[0]))} looks like a list of answers"
    return ""


def _are_rising(texts: pa.Array) -> bool:
    lists = ([int(answer) for answer in text.split(",")] for text in texts.to_pylist())
    return all(listed == sorted(set(listed)) for listed in lists)
