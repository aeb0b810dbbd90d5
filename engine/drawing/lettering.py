"""Measuring, wrapping and outlining text, quickly and without a renderer. Lengths are in points."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from os.path import commonprefix

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path

from engine.drawing.style import SMALLEST_TEXT, font_families, one_line

_EM = 100.0
_LONGEST_TEXT = 2000
# Scripts whose letters keep their shape and order, so that a line is its letters side by side.
_UNSHAPED = re.compile("[\x20-\xac\xae-\u02ff\u0370-\u0482\u1e00-\u1fff\u2010-\u2027\u2030-\u205e\u20a0-\u20c0"
    "\u2100-\u26ff\u3000-\u3029\u3041-\u3096\u30a0-\u9fff\uac00-\ud7a3\uff01-\uff5e]*")  # fmt: skip
# A line may end after a space (but not one after ≤ or >), a joining mark or an ideograph, or inside camelCase.
_BREAKS = re.compile(
    r"(?<= )(?<![≤>] )(?! )|(?<=\w[_/.-])(?=[^\W\d])|(?<=[\u3041-\u9fff])(?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z])"
)


@lru_cache(64)
def font(size: float, bold: bool) -> FontProperties:
    return FontProperties(family=list(font_families()), weight="bold" if bold else "normal", size=size)


def text_width(text: str, size: float = SMALLEST_TEXT, bold: bool = False) -> float:
    return size * _width(one_line(text), bold)


def wrap(text: str, width: float, size: float = SMALLEST_TEXT, bold: bool = False, most_lines: int = 99) -> list[str]:
    """Lines no wider than `width`. Past `most_lines`, the last one ends in an ellipsis."""
    text = one_line(text[:_LONGEST_TEXT]).strip()
    room = width / size
    if _width(text, bold) <= room:
        return [text]
    lines = [""]
    for word in _BREAKS.split(text):
        for piece in [word] if _width(word.rstrip(), bold) <= room else _letters(word):
            if lines[-1] and _width((lines[-1] + piece).rstrip(), bold) > room:
                if len(lines) == most_lines:
                    return [*map(str.rstrip, lines[:-1]), _with_ellipsis(lines[-1] + piece, room, bold)]
                lines.append("")
            lines[-1] += piece if lines[-1] else piece.lstrip()
    return [line.rstrip() for line in lines if line]


def shortened(text: str, width: float, size: float = SMALLEST_TEXT, bold: bool = False) -> str:
    return wrap(text, width, size, bold, most_lines=1)[0]


def told_apart(name: str, names: Iterable[str], cut: Callable[[str], list[str]]) -> list[str]:
    """The lines that `cut` makes of a name. If another name would be cut to the same, the start they share goes."""
    lines, start = cut(name), 0
    while lines[-1].endswith("…"):
        n_shown = start + len("".join(lines).strip("…"))
        names = [other for other in names if other != name and other.startswith(name[:n_shown])]
        shared = len(commonprefix([name, *names]))  # noqa: RUF071 - names, not paths
        word = max((found.end() for found in _BREAKS.finditer(name, 0, shared + 1) if found.end() <= shared), default=0)
        if not names or start == shared:
            break
        start = word if word > start else shared
        lines = cut(f"…{name[start:]}") if name[start:] else cut(f"…{name[-12:]}")
    return lines


def short_name(name: str, names: Iterable[str], width: float, size: float = SMALLEST_TEXT) -> str:
    return told_apart(name, names, lambda text: wrap(text, width, size, most_lines=1))[0]


def widest_word(text: str, size: float = SMALLEST_TEXT, bold: bool = False) -> float:
    """The least width at which `wrap` breaks no word."""
    words = _BREAKS.split(one_line(text[:_LONGEST_TEXT]))
    return max(text_width(word.rstrip(), size, bold) for word in words)


@lru_cache(8192)
def outline(text: str, bold: bool) -> Path:
    """The text at size 1, starting at the origin, with y upwards."""
    if not _UNSHAPED.fullmatch(text):
        # Not TextPath: what it makes of a dollar sign depends on matplotlib's global settings.
        points, steps = text_to_path.get_text_path(font(_EM, bold), text, ismath=False)
        return Path(np.asarray(points) / text_to_path.FONT_SCALE, steps)
    vertices, codes, x = [np.empty((0, 2))], [np.empty(0, np.uint8)], 0.0
    for letter in text:
        advance, own_vertices, own_codes = _glyph(letter, bold)
        vertices.append(own_vertices + np.array([x, 0.0]))
        codes.append(own_codes)
        x += advance
    return Path(np.concatenate(vertices), np.concatenate(codes))


@lru_cache(1 << 16)
def _width(text: str, bold: bool) -> float:
    if _UNSHAPED.fullmatch(text):
        return sum([_glyph(letter, bold)[0] for letter in text])
    if " " in text:  # letters join only within a word, and words recur
        return sum([_width(word, bold) for word in text.split(" ")]) + text.count(" ") * _glyph(" ", bold)[0]
    face = _face(_font_files(bold))
    face.set_text(text, 0.0, flags=LoadFlags.NO_HINTING)
    ink = (face.get_width_height()[0] + max(face.get_bitmap_offset()[0], 0)) / 64 / _EM
    return ink + 0.1


@lru_cache(1 << 14)
def _glyph(letter: str, bold: bool) -> tuple[float, np.ndarray, np.ndarray]:
    """Its advance, vertices and path codes at size 1."""
    files = [file for file in _font_files(bold) if get_font(file).get_char_index(ord(letter))]
    if not files:
        box = TextPath((0, 0), letter, prop=font(_EM, bold))
        return 1.2, np.asarray(box.vertices) / _EM, np.asarray(box.codes, np.uint8)
    face = _face(files[:1])
    advance = face.load_char(ord(letter), flags=LoadFlags.NO_HINTING).linearHoriAdvance / 65536
    vertices, codes = face.get_path()
    return advance / _EM, vertices / _EM, codes


def _face(files: Sequence[str]) -> FT2Font:
    face = get_font(files)  # one for each thread
    face.set_size(_EM, 72)
    return face


@lru_cache(2)
def _font_files(bold: bool) -> tuple[str, ...]:
    return tuple(
        findfont(FontProperties(family=[name], weight="bold" if bold else "normal")) for name in font_families()
    )


def _letters(word: str) -> list[str]:
    """Each with the accents and vowel signs that belong to it."""
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def _with_ellipsis(line: str, room: float, bold: bool) -> str:
    letters = _letters(line)
    while letters and _width("".join(letters).rstrip() + "…", bold) > room:
        letters.pop()
    return "".join(letters).rstrip() + "…"
