import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from pptx import Presentation
from pptx.util import Pt

import engine
from engine.drawing.options import TreeOptions
from engine.export.formats import export
from engine.export.subject import Subject
from tests.drawing.test_slide import loans
from tests.random_trees import AWKWARD, chain, random_tree


def deck_of(tmp_path, tree, **options):
    remark = export(Subject(tree, picture=TreeOptions(**options)), tmp_path / "deck.pptx")
    return Presentation(tmp_path / "deck.pptx"), remark


def ends_of(connector):
    """Where a reader of the file draws them: mirrored about the middle of the frame, and then turned."""
    frame = connector._element.spPr.xfrm
    half = complex(frame.cx * (-1 if frame.flipH else 1), frame.cy * (-1 if frame.flipV else 1)) / 2
    middle, turn = complex(frame.x + frame.cx / 2, frame.y + frame.cy / 2), np.exp(1j * np.radians(frame.rot))
    return middle - half * turn, middle + half * turn


def test_the_deck_has_the_finding_the_segments_and_the_gains(tmp_path):
    engine.train(loans(), "loan_status").export(tmp_path / "loans.pptx")
    deck = Presentation(tmp_path / "loans.pptx")
    tree, segments, gains = deck.slides
    assert (deck.slide_width, deck.slide_height, deck.core_properties.author) == (Pt(960), Pt(540), "")
    assert tree.shapes.title.text == "One segment holds 20% of loans and 71% of the “bad” ones"
    assert "price\ndear" in [shape.text for shape in tree.shapes if shape.has_text_frame]
    (table,) = [shape.table for shape in segments.shapes if shape.has_table]
    rows = [[cell.text for cell in row.cells] for row in table.rows]
    assert [row[:6] for row in rows[1:]] == [
        ["2", "price is dear", "200", "20%", "50%", "43% to 57%"],
        ["1", "price is cheap", "800", "80%", "5%", "4% to 7%"],
    ]
    (chart,) = [shape.chart for shape in gains.shapes if shape.has_chart]
    assert list(chart.plots[0].series[0].values)[::20] == pytest.approx(np.array([0, 100, 110, 120, 130, 140]) / 140)
    assert not [name for name in zipfile.ZipFile(tmp_path / "loans.pptx").namelist() if "/media/" in name]


@pytest.mark.parametrize(
    ("tree", "options"),
    [
        (replace(random_tree(1, 9, 2, (2, 3), 1), focus=1), {}),
        (chain(10), {"dark": True}),
        (random_tree(2, 9, 0, (2,), 1), {"layout": "cards", "direction": "down"}),
        (random_tree(2, 9, 3, (2,), 1), {"layout": "cards", "direction": "right", "page": "a4_portrait", "title": ""}),
    ],
)
def test_connectors_end_on_the_boxes_that_they_are_glued_to(tmp_path, tree, options):
    deck, _ = deck_of(tmp_path, tree, **options)
    shapes = {shape.shape_id: shape for shape in deck.slides[0].shapes}
    branches = [shape for shape in shapes.values() if shape.name.startswith("Branch to")]
    assert len(branches) == tree.n_nodes - 1
    for branch in branches:
        for end, glue in zip(ends_of(branch), branch._element.nvCxnSpPr.cNvCxnSpPr, strict=True):
            box, (across, down) = shapes[glue.id], [(0.5, 0), (0, 0.5), (0.5, 1), (1, 0.5)][glue.idx]
            assert abs(end - complex(box.left + across * box.width, box.top + down * box.height)) < Pt(0.05)
    for slide in deck.slides:
        assert min(map(int, slide.element.xpath(".//a:rPr/@sz"))) >= 900
        assert all(it.top + it.height <= deck.slide_height for it in slide.shapes)


def test_a_users_text_stays_text(tmp_path):
    tree = random_tree(0, 5, 3, (2,), 1)
    target = replace(tree.schema.target, levels=("=1+1", "<b>x</b>", "a\x07b"))
    deck, _ = deck_of(tmp_path, replace(tree, schema=replace(tree.schema, target=target)), title=" ".join(AWKWARD))
    assert deck.slides[0].shapes.title.text == " ".join(AWKWARD)
    (chart,) = [shape.chart for shape in deck.slides[-1].shapes if shape.has_chart]
    sheet = zipfile.ZipFile(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).read("xl/worksheets/sheet1.xml")
    assert "Class =1+1" in [series.name for series in chart.plots[0].series] and b"<f>" not in sheet


def test_a_long_table_goes_on_and_says_where_it_stops(tmp_path):
    tree = random_tree(0, 210, 0, (2,), 1)
    deck, remark = deck_of(tmp_path, tree)
    tables = [shape.table for slide in deck.slides for shape in slide.shapes if shape.has_table]
    assert len(tables) > 1 and sum(len(table.rows) - 1 for table in tables) == 100
    assert remark == f"The table holds the 100 highest of {tree.n_leaves} segments."
