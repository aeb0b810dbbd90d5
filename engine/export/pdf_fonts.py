"""How a PDF carries its fonts."""

import re
import threading
import zlib
from collections.abc import Callable

import matplotlib

from engine.drawing.style import drawing_settings

_ONE_AT_A_TIME = threading.Lock()
_TRUETYPE, _OUTLINES = 42, 3
_FONT_FILE = re.compile(rb"/Length1 [^>]*>>\nstream\n")


def with_sound_fonts(write: Callable[[], bytes]) -> bytes:
    """matplotlib embeds any font as TrueType, though many for Japanese, Chinese and Korean are CFF.

    A PDF that holds such a font is written again with Type 3 fonts, whose text can be selected and searched too.
    """
    pdf = _written(write, _TRUETYPE)
    starts = (zlib.decompressobj().decompress(pdf[it.end() : it.end() + 4096], 4) for it in _FONT_FILE.finditer(pdf))
    return _written(write, _OUTLINES) if b"OTTO" in starts else pdf


def _written(write: Callable[[], bytes], font_type: int) -> bytes:
    with _ONE_AT_A_TIME, drawing_settings():
        # The PDF backend takes the number of letters in a subset from the PostScript setting.
        matplotlib.rcParams.update({"pdf.fonttype": font_type, "ps.fonttype": font_type})
        return write()
