from dataclasses import replace

from engine.project.document import Document
from engine.project.history import History


def coloured(colour):
    return Document(colours={"yes": colour})


def test_a_new_step_drops_what_was_undone():
    history = History(coloured("first"))
    history.push("Second", coloured("second"))
    history.undo()
    history.undo()
    assert (history.document.colours["yes"], history.undo_title, history.redo_title) == ("first", "", "Second")
    history.push("Third", coloured("third"))
    history.redo()
    assert (history.document.colours["yes"], history.undo_title, history.redo_title) == ("third", "Third", "")


def test_undoing_back_to_the_saved_step_is_no_change():
    history = History(Document())
    history.push("Saved", coloured("a"))
    history.set_saved(history.mark)
    history.push("Later", coloured("b"))
    assert history.modified
    history.undo()
    assert not history.modified
    history.undo()
    assert history.modified


def test_merged_moves_are_one_step_and_still_a_change():
    history = History(coloured("start"))
    history.push("Slide", coloured("a"), merge=True)
    history.set_saved(history.mark)
    history.push("Slide", coloured("b"), merge=True)
    assert history.modified
    history.undo()
    assert history.document.colours["yes"] == "start"


def test_what_is_amended_in_every_step_outlasts_undo():
    history = History(Document())
    history.push("Colour", coloured("a"))
    history.amend_all(lambda document: replace(document, view={"page": "Rules"}))
    history.undo()
    assert history.document.view == {"page": "Rules"} and not history.modified
