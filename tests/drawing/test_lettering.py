from contextlib import nullcontext

import pytest

from engine.drawing.lettering import outline
from engine.drawing.style import drawing_settings


def n_points(text):
    return len(outline.__wrapped__(text, False).vertices)


@pytest.mark.parametrize("settings", [nullcontext, drawing_settings])
def test_dollar_signs_among_shaped_letters_are_outlined_as_typed(settings):
    with settings():
        assert n_points("שלום$1_$2") == n_points("שלום") + n_points("$1_$2")


def test_text_without_ink_has_an_empty_outline():
    assert n_points("\u200b") == 0
