"""Sentences as comments in exported code."""

import textwrap
from collections.abc import Iterable

from engine.drawing.style import one_line


def as_comments(sentences: Iterable[str], mark: str) -> str:
    """Whatever a user's text holds, it stays inside the comment."""
    lines = (line for sentence in sentences for line in textwrap.wrap(f"Note: {one_line(sentence)}", 110))
    return "".join(f"{mark} {line}\n" for line in lines)
