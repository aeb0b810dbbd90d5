"""A visit to everything that the window shows of one table and one method."""

from functools import partial

from PySide6.QtWidgets import QApplication

from engine.formula.definitions import reference
from gui.pages.evaluate.importance import ImportanceView
from gui.pages.predict.page import PredictPage
from gui.pages.tree.export_dialog import TreeDialog
from gui.pages.view import View, ViewTabs


def views_of(workspace, page):
    """(name, action) for the page, or for each of its views that suits the current model."""

    def show(tabs, view):
        tabs.setCurrentWidget(view)
        workspace.show_page(page.tab)
        for retry in [it.retry for it in page.findChildren(View) if it.retry.isVisible()]:
            retry.click()

    tabs = page.findChild(ViewTabs)
    views = [view for view in tabs.views if view.suits(workspace.session.run)] if tabs else []
    named = [(f"{page.title}: {view.title}", partial(show, tabs, view)) for view in views]
    return named or [(page.title, partial(workspace.show_page, page.tab))]


def add_formula(driver, text):
    driver.workspace.show_page("data")
    driver.window.menus.refresh()
    driver.window.menus["new-formula"].trigger()
    dialog = QApplication.activeModalWidget()
    dialog.field.setPlainText(text)
    dialog.take()


def add_reasons(workspace):
    """To the file that was predicted for."""
    box = workspace.page(PredictPage).file.reasons
    box.setChecked(False)
    box.click()


def export_slides(driver, path):
    for dialog in driver.window.findChildren(TreeDialog):  # Cancel leaves it open
        dialog.close()
    driver.window.menus["export-picture"].trigger()
    driver.choose_file(path)
    next(it for it in driver.window.findChildren(TreeDialog) if it.isVisible()).save_button.click()


def look_along_a_column(workspace):
    view = workspace.findChild(ImportanceView)
    view.along.setCurrentIndex(1)
    view.along.activated.emit(1)


def tour(driver, path, recipe):
    """Yields (name, action). The caller does each, and lets its work end before it asks for the next."""
    session, workspace = driver.session, driver.workspace

    def open_file(file):
        session.history.set_saved(session.history.mark)
        driver.window.open_path(file)

    def with_file(command, file):
        driver.choose_file(file)
        driver.window.menus[command].trigger()

    if session.table is None or session.table.name != path.name:
        yield "Open", partial(open_file, path)
        yield "Choose the target", partial(session.set_target, "y")
        name = next(column.name for column in session.plan.columns if column.name != "y")
        yield "Add a formula", partial(add_formula, driver, f"ISBLANK({reference(name)})")
        assert session.plan.defined
    yield "Choose the method", partial(session.set_recipe, recipe)
    if driver.form.objection:
        return
    yield "Grow", workspace.side.grow_button.click
    assert session.run.validation is not None
    for page in workspace.pages:
        for name, act in views_of(workspace, page):
            yield name, act
            if name.endswith(ImportanceView.title):
                yield "Along a column", partial(look_along_a_column, workspace)
    yield "Predict for the file", partial(with_file, "score-file", path)
    yield "Add reasons", partial(add_reasons, workspace)
    assert workspace.page(PredictPage).file.scored.reasons
    yield "Check on new data", partial(with_file, "check-file", path)
    yield "Export the report", partial(driver.start_export, path.with_suffix(".html"))
    yield "Export the slides", partial(export_slides, driver, path.with_suffix(".pptx"))
    yield "Save", partial(with_file, "save-as", path.with_suffix(".coppice"))
    saved = session.run
    yield "Open the project", partial(open_file, path.with_suffix(".coppice"))
    assert session.run is not saved
    assert session.run.validation.score == saved.validation.score
