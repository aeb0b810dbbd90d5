"""What the boxes of a slide's tree say, in full and cut short. Whatever is cut goes into the key."""

from collections.abc import Sequence

from engine.drawing.lettering import short_name, shortened
from engine.drawing.slide.arranging import Caption, Captions
from engine.model.conditions import branch_label
from engine.model.tree import Tree

_MOST_VALUES = (8, 5, 3, 2, 1)
_LONGEST_TEXTS = (16.0, 7.5)
"""In type sizes: what a long name or test is cut to."""
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_MARK = "\u00a0[m]"
"""Holds the place of a reference to the key, with the widest letter."""
MOST_KEYED = len(_LETTERS)


def captions_of(tree: Tree, unit: str) -> Captions:
    captions: dict[int, Sequence[Caption]] = {}
    waiting = [0]
    while waiting:
        node = waiting.pop()
        captions[node] = _choices(tree, node) if node else [Caption("", f"All {unit}", tree.notes.get(0, ""))]
        waiting += reversed(tree.children(node))
    return captions


def referring(caption: Caption, keyed: Sequence[str]) -> Caption:
    """With the letters of its entries in the key."""
    marks = [_MARK.replace("m", _LETTERS[keyed.index(text)]) for text in caption.keyed]
    column, test = caption.column, caption.test
    if marks and column.endswith(_MARK):
        column = column.removesuffix(_MARK) + marks.pop(0)
    return caption._replace(column=column, test=test.removesuffix(_MARK) + marks[0] if marks else test)


def key_text(keyed: Sequence[str]) -> str:
    return "  ".join(f"[{letter}]\u00a0{text}." for letter, text in zip(_LETTERS, keyed, strict=False))


def _choices(tree: Tree, node: int) -> list[Caption]:
    column, note = tree.schema.columns[tree.column[tree.parent[node]]], tree.notes.get(node, "")
    name, test = column.title, branch_label(tree, node)
    cut = (branch_label(tree, node, most) for most in _MOST_VALUES)
    tests = list(dict.fromkeys([test, *cut]))
    tests += [short for most in _LONGEST_TEXTS if (short := shortened(tests[-1], most, 1.0, True)).endswith("…")]
    briefs = (short_name(name, (it.title for it in tree.schema.columns), most, 1.0) for most in _LONGEST_TEXTS)
    names = list(dict.fromkeys([name, *(short for short in briefs if "…" in short)]))
    choices = []
    for own_name in names:
        for own_test in tests:
            keyed = (name,) * (own_name != name) + (test,) * (own_test != test)
            marked = own_name + _MARK * (own_name != name), own_test + _MARK * (own_test != test)
            choices.append(Caption(*marked, note, keyed))
    # A list of values is cut before a name is, and a word of either only as the last resort.
    return sorted(choices, key=lambda it: ("…" in it.test, "…" in it.column))
