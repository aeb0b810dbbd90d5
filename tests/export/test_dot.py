import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest

import engine
from tests.export import cases

pytestmark = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is absent")
SVG = "{http://www.w3.org/2000/svg}"


def drawn(model, path):
    """The text of each box and each arrow, as Graphviz draws them."""
    model.export(path)
    picture = ElementTree.fromstring(subprocess.run(["dot", "-Tsvg", path], capture_output=True, check=True).stdout)
    groups = list(picture.iter(f"{SVG}g"))
    texts = [(group.get("class"), [text.text for text in group.findall(f"{SVG}text")]) for group in groups]
    return ([lines for kind, lines in texts if kind == wanted] for wanted in ("node", "edge"))


def test_text_stays_text(tmp_path):
    labels = sorted({*cases.AWKWARD, "\\N \\", "&amp;", '"]; x [label="'})
    frame = pd.DataFrame({"<x>": labels, "y": labels})
    (root, *leaves), arrows = drawn(engine.train(frame, "y", "id3"), tmp_path / "tree.dot")
    assert root[0] == "<x>"
    assert sorted(lines[0] for lines in leaves) == labels
    assert sorted(lines[0] for lines in arrows) == labels


@pytest.mark.parametrize("name", ["c45", "cart regression", "one leaf", "spread costs"])
def test_every_node_is_drawn(name, tmp_path):
    boxes, arrows = drawn(cases.model_for(name), tmp_path / "tree.dot")
    assert len(boxes) == len(arrows) + 1 == cases.tree_of(name).n_nodes
