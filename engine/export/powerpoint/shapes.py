"""A slide's elements as PowerPoint's own shapes. Geometry follows ECMA-376, part 1 (DrawingML)."""

from collections.abc import Iterable, Sequence
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Pt

from engine.drawing.slide.elements import CORNER, LEADING, Element, Panel, Stroke, TextLine
from engine.drawing.slide.page import FOOTNOTE, SUBTITLE, TITLE
from engine.drawing.style import one_line

FONT = "Arial"
"""It has the widths that the layout was measured with, and every machine has it or its twin."""
_FORMS = {"rectangle": MSO_SHAPE.RECTANGLE, "rounded": MSO_SHAPE.ROUNDED_RECTANGLE, "oval": MSO_SHAPE.OVAL}
_ALIGNMENTS = {"left": PP_ALIGN.LEFT, "centre": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
_ANCHORS = {"top": MSO_ANCHOR.TOP, "middle": MSO_ANCHOR.MIDDLE, "bottom": MSO_ANCHOR.BOTTOM}


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour.removeprefix("#").upper())


def add_elements(slide: Any, elements: Sequence[Element]) -> None:
    """Connectors are glued to their boxes, so that they follow when one is moved."""
    shapes = {it: _add_panel(slide, it) if isinstance(it, Panel) else _add_stroke(slide, it) for it in elements}
    for element, shape in shapes.items():
        shape.name = one_line(element.name)[:120]
        for style in shape._element.findall(qn("p:style")):  # the template's shadows and gradients
            shape._element.remove(style)
        if isinstance(element, Stroke) and element.joins:
            glue = shape._element.nvCxnSpPr.cNvCxnSpPr
            for tag, panel, end in zip(
                ("a:stCxn", "a:endCxn"), element.joins, (element.start, element.end), strict=True
            ):
                _append(glue, tag, id=shapes[panel].shape_id, idx=_connection_site(panel, end))
    if TITLE not in (element.name for element in elements if isinstance(element, Panel) and element.node is None):
        slide.shapes._spTree.remove(slide.shapes.title._element)


def write(frame: Any, lines: Iterable[TextLine], size: float, align: str = "left", is_prose: bool = True) -> None:
    """Lines that were wrapped at a space become one paragraph again. In prose, so do those that broke a word."""
    paragraph = run = None
    for line in lines:
        if paragraph is None or line.follows == "paragraph":
            paragraph = frame.paragraphs[0] if paragraph is None else frame.add_paragraph()
            paragraph.alignment, paragraph.line_spacing = _ALIGNMENTS[align], Pt(LEADING * size)
        elif run is not None and (line.follows == "space" or is_prose):
            run.text += " " * (line.follows == "space") + line.spans[0].text
            continue
        else:
            paragraph.add_line_break()
        for text, colour, bold in line.spans:
            run = paragraph.add_run()
            run.text = text
            run.font.name, run.font.size, run.font.bold, run.font.color.rgb = FONT, Pt(size), bold, rgb(colour)
    for line_break in frame._txBody.iter(qn("a:br")):
        _append(line_break, "a:rPr", sz=round(100 * size))


def _add_panel(slide: Any, panel: Panel) -> Any:
    box = [Pt(length) for length in panel.box]
    if panel.name == TITLE and panel.node is None:
        shape = slide.shapes.title
        shape.left, shape.top, shape.width, shape.height = box
    elif not (panel.fill or panel.edge):
        shape = slide.shapes.add_textbox(*box)
    else:
        shape = slide.shapes.add_shape(_FORMS[panel.form], *box)
        shape.fill.solid()
        shape.fill.fore_color.rgb = rgb(panel.fill or "#ffffff")
        if panel.edge:
            shape.line.color.rgb, shape.line.width = rgb(panel.edge), Pt(0.6)
        else:
            shape.line.fill.background()
        if panel.form == "rounded":
            shape.adjustments[0] = min(CORNER / min(panel.box[2:]), 0.5)
    frame = shape.text_frame
    # Where Arial is missing, a wider font must not break a figure in two or run over its neighbour.
    is_prose = panel.node is None and panel.name in (TITLE, SUBTITLE, FOOTNOTE)
    frame.word_wrap = is_prose or any(line.follows == "space" for line in panel.lines)
    frame.auto_size = MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE if frame.word_wrap else MSO_AUTO_SIZE.NONE
    frame.vertical_anchor = _ANCHORS[panel.anchor]
    # A rounded shape already keeps its text clear of its corners.
    frame.margin_left = Pt(max(panel.padding - 0.3 * CORNER, 0))
    frame.margin_top, frame.margin_right, frame.margin_bottom = Pt(panel.top_padding), 0, 0
    write(frame, panel.lines, panel.size, panel.align, is_prose)
    return shape


def _add_stroke(slide: Any, stroke: Stroke) -> Any:
    (x, y), (end_x, end_y) = stroke.start, stroke.end
    across, down = end_x - x, end_y - y
    bends = stroke.elbow is not None and min(abs(across), abs(down)) > 0.01
    kind = MSO_CONNECTOR.ELBOW if bends else MSO_CONNECTOR.STRAIGHT
    shape = slide.shapes.add_connector(kind, Pt(x), Pt(y), Pt(end_x), Pt(end_y))
    shape.line.color.rgb, shape.line.width = rgb(stroke.colour), Pt(stroke.thickness)
    if stroke.dashed:
        shape.line.dash_style = MSO_LINE.DASH
    if bends and stroke.elbow is not None:
        if stroke.downwards:  # an elbow connector always starts level, so this one is turned a quarter
            frame = shape._element.spPr.xfrm
            frame.rot, frame.flipH, frame.flipV = (270, True, False) if across > 0 else (90, False, False)
            frame.x, frame.y = Pt(x + (across - down) / 2), Pt(y + (down - abs(across)) / 2)
            frame.cx, frame.cy = Pt(down), Pt(abs(across))
        turn = (stroke.elbow - y) / down if stroke.downwards else (stroke.elbow - x) / across
        _append(shape._element.spPr.find(f".//{qn('a:avLst')}"), "a:gd", name="adj1", fmla=f"val {round(1e5 * turn)}")
    return shape


def _connection_site(panel: Panel, point: tuple[float, float]) -> int:
    """They are numbered anticlockwise from the top. An oval has eight."""
    x, y, width, height = panel.box
    sites = [(x + width / 2, y), (x, y + height / 2), (x + width / 2, y + height), (x + width, y + height / 2)]
    nearest = min(range(4), key=lambda site: abs(sites[site][0] - point[0]) + abs(sites[site][1] - point[1]))
    return nearest * (2 if panel.form == "oval" else 1)


def _append(parent: Any, tag: str, **attributes: object) -> None:
    child = OxmlElement(tag)
    for name, value in attributes.items():
        child.set(name, str(value))
    parent.append(child)
