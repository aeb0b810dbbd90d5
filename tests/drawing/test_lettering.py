from contextlib import nullcontext

import pytest

from engine.drawing.lettering import outline, short_name, text_width
from engine.drawing.style import drawing_settings


def n_points(text):
    return len(outline.__wrapped__(text, False).vertices)


@pytest.mark.parametrize("settings", [nullcontext, drawing_settings])
def test_dollar_signs_among_shaped_letters_are_outlined_as_typed(settings):
    with settings():
        assert n_points("שלום$1_$2") == n_points("שלום") + n_points("$1_$2")


def test_text_without_ink_has_an_empty_outline():
    assert n_points("\u200b") == 0


def test_names_that_would_be_cut_alike_are_told_apart():
    start = "How satisfied were you with each part of your visit? - "
    names = [
        start + end
        for end in ("Staff", "Waiting", "Waiting before you saw the doctor", "Waiting before you saw the nurse")
    ]
    names += ["x" * 60 + "1", "x" * 60 + "2", "A long name that shares its start with no other"]
    shown = [short_name(name, names, 110) for name in names]
    assert len(set(shown)) == len(names) and all(text_width(text) <= 110 for text in shown)
    assert shown[0] == "…Staff" and shown[2].endswith("doctor") and shown[-1].startswith("A long name")
