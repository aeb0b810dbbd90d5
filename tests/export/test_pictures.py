import base64
import io
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest
from fontTools.ttLib import TTFont
from PIL import Image

from engine.base.errors import CoppiceError
from engine.data.schema import Schema
from engine.drawing.options import PictureOptions, TreeOptions
from engine.drawing.style import font_families
from engine.drawing.tree.pages import compose_cards
from engine.export.formats import export
from engine.export.pictures import chart_on_page, figure_svg, save_tree_picture, tree_svg
from engine.export.subject import Subject
from tests.random_trees import random_tree


def plain_tree(seed, n_nodes):
    """In Latin letters only: a CJK font takes a second to embed."""
    tree = random_tree(seed, n_nodes, widths=(2,), longest=1)

    def renamed(column):
        return replace(column, name="size", levels=tuple(map(str, range(len(column.levels)))))

    return replace(tree, schema=Schema(tuple(map(renamed, tree.schema.columns)), renamed(tree.schema.target)))


TREE = plain_tree(0, 9)


def svg_texts(svg):
    """(text, size in points) of each line of real text."""
    elements = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [("".join(it.itertext()), float(re.search(r"([\d.]+)px", it.get("style"))[1])) for it in elements]


@pytest.mark.parametrize(
    ("options", "pixels"),
    [(None, (2667, 1500)), (TreeOptions(page="letter_portrait", dpi=100), (850, 1100))],
)
def test_a_png_has_the_size_of_its_page(tmp_path, options, pixels):
    save_tree_picture(TREE, tmp_path / "tree.PNG", options)
    with Image.open(tmp_path / "tree.PNG") as image:
        assert image.size == pytest.approx(pixels, abs=1)
        assert image.info["dpi"][0] == pytest.approx((options or TreeOptions()).dpi, abs=0.1)
        assert len(image.getcolors(1 << 24)) > 100


def test_a_dark_picture_has_a_dark_page(tmp_path):
    save_tree_picture(TREE, tmp_path / "tree.png", TreeOptions(dark=True, dpi=50))
    with Image.open(tmp_path / "tree.png") as image:
        assert image.convert("L").getpixel((0, 0)) < 50


def test_an_svg_has_real_text_of_nine_points_or_more(tmp_path):
    save_tree_picture(random_tree(1, 300), tmp_path / "tree.svg", TreeOptions(title="R&D <b>costs</b> $1 - $2"))
    texts = svg_texts((tmp_path / "tree.svg").read_bytes())
    assert {"R&D <b>costs</b> $1 - $2", "All rows"} <= {text for text, _ in texts}
    assert min(size for _, size in texts) >= 9


def test_an_svg_carries_the_letters_that_it_was_measured_with():
    fonts = re.findall(r"base64,([^)]+)", tree_svg(TREE, TreeOptions(title="κλάση")))
    assert len(fonts) == 2
    for font in fonts:
        assert set(map(ord, "κλάση≤A")) <= set(TTFont(io.BytesIO(base64.b64decode(font))).getBestCmap())


def test_the_same_tree_gives_the_same_svg(tmp_path):
    for name in ("a.svg", "b.svg"):
        save_tree_picture(TREE, tmp_path / name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_the_text_of_a_pdf_can_be_selected(tmp_path):
    save_tree_picture(TREE, tmp_path / "tree.pdf", TreeOptions(title="Müşteri κλάση $10_$20"))
    text = subprocess.run(["pdftotext", tmp_path / "tree.pdf", "-"], capture_output=True, check=True).stdout.decode()
    assert "Müşteri κλάση $10_$20" in text
    assert "All rows" in text


@pytest.mark.skipif(not shutil.which("pdffonts") or "Noto Sans CJK JP" not in font_families(), reason="needs both")
def test_a_font_with_postscript_outlines_is_not_embedded_as_truetype(tmp_path):
    def poppler(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True, encoding="utf-8")
        assert not result.stderr
        return result.stdout

    for title, kind in [("解約の理由", "Type 3"), ("Reasons", "CID TrueType")]:
        save_tree_picture(TREE, tmp_path / "tree.pdf", TreeOptions(title=title))
        assert all(kind in line for line in poppler("pdffonts", "tree.pdf").splitlines()[2:])
        assert title in poppler("pdftotext", "tree.pdf", "-")


def test_a_continued_pdf_links_its_pages(tmp_path):
    tree, options = plain_tree(3, 50), TreeOptions(layout="cards", continued=True)
    save_tree_picture(tree, tmp_path / "tree.pdf", options)
    pdf, pages = (tmp_path / "tree.pdf").read_bytes(), compose_cards(tree, options)
    pieces = [piece for page in pages for piece in page.pieces]
    assert len(re.findall(rb"/Type /Page\b", pdf)) == len(pages) > 1
    assert pdf.count(b"/Dest") == 2 * (len(pieces) - 1)  # there and back
    assert b"/URI" not in pdf


def test_a_refusal_leaves_the_old_file(tmp_path):
    (tmp_path / "tree.png").write_bytes(b"old")
    with pytest.raises(CoppiceError, match="too large"):
        save_tree_picture(TREE, tmp_path / "tree.png", TreeOptions(dpi=1200))
    with pytest.raises(CoppiceError, match=r"\.png, \.svg or \.pdf"):
        save_tree_picture(TREE, tmp_path / "tree.jpg")
    with pytest.raises(CoppiceError, match="folder does not exist"):
        export(Subject(TREE), tmp_path / "absent" / "tree.svg")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_chart_keeps_its_words_and_leaves_matplotlib_as_it_was():
    before = dict(matplotlib.rcParams)
    figure = chart_on_page(lambda figure, theme: figure.add_subplot().set_xlabel("$10_$20"), PictureOptions(), (4, 3))
    assert dict(svg_texts(figure_svg(figure)))["$10_$20"] > 9
    assert tuple(figure.get_size_inches()) == pytest.approx((40 / 3, 7.5))
    assert dict(matplotlib.rcParams) == before
