"""Fonts for an SVG, whose text is set by the reader's machine and must still fit its cards."""

import base64
import io
import string
import zlib
from functools import lru_cache

from fontTools import subset  # type: ignore[import-untyped]

from engine.drawing.style import ARIAL_AND_ITS_TWINS, FONT_FILES, font_families

_USUAL_LETTERS = frozenset(string.printable + "≤·±…−×–")
"""Always included, so that most pictures share one subset, which is slow to make."""


def with_portable_fonts(svg: str) -> str:
    """matplotlib names this machine's fonts. Put Arial first, and carry its twin's letters for a machine without."""
    family, faces = _embedded(_USUAL_LETTERS.union(svg))
    here = ", ".join(map(repr, font_families()))
    anywhere = ", ".join(map(repr, dict.fromkeys(("Arial", *ARIAL_AND_ITS_TWINS, family, *font_families()))))
    svg = svg.replace(f"font-family: {here}", f"font-family: {anywhere}, sans-serif")
    return svg.replace('<style type="text/css">', f'<style type="text/css">{faces}', 1)


@lru_cache(8)
def _embedded(letters: frozenset[str]) -> tuple[str, str]:
    """A family's name and its CSS. The name follows the letters, since several SVGs may share a web page."""
    text = "".join(sorted(letters))
    family, faces = f"Coppice {zlib.crc32(text.encode()):08x}", ""
    options = subset.Options(flavor="woff", hinting=False, layout_features=[])
    options.drop_tables += ["FFTM", "GPOS", "GSUB", "kern"]
    for weight, file in FONT_FILES.items():
        stream, subsetter = io.BytesIO(), subset.Subsetter(options)
        with subset.load_font(file, options, dontLoadGlyphNames=True) as font:
            subsetter.populate(text=text)
            subsetter.subset(font)
            subset.save_font(font, stream, options)
        source = f"url(data:font/woff;base64,{base64.b64encode(stream.getvalue()).decode()})"
        faces += f"@font-face{{font-family: '{family}'; font-weight: {weight}; src: {source}}}"
    return family, faces
