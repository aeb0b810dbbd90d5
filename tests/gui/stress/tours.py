"""A visit to everything that the window shows of one table and one method."""

from functools import partial

from gui.pages.view import ViewTabs


def views_of(workspace, page):
    """(name, action) for the page, or for each of its views that suits the current model."""

    def show(tabs, view):
        tabs.setCurrentWidget(view)
        workspace.show_page(page.tab)
        if view.retry.isVisible():
            view.retry.click()

    tabs = page.findChild(ViewTabs)
    views = [view for view in tabs.views if view.suits(workspace.session.run)] if tabs else []
    named = [(f"{page.title}: {view.title}", partial(show, tabs, view)) for view in views]
    return named or [(page.title, partial(workspace.show_page, page.tab))]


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
    yield "Choose the method", partial(session.set_recipe, recipe)
    if driver.form.objection:
        return
    yield "Grow", workspace.side.grow_button.click
    assert session.run.validation is not None
    for page in workspace.pages:
        yield from views_of(workspace, page)
    yield "Predict for the file", partial(with_file, "score-file", path)
    yield "Export the report", partial(driver.start_export, path.with_suffix(".html"))
    yield "Save", partial(with_file, "save-as", path.with_suffix(".coppice"))
    saved = session.run
    yield "Open the project", partial(open_file, path.with_suffix(".coppice"))
    assert session.run is not saved
    assert session.run.validation.score == saved.validation.score
