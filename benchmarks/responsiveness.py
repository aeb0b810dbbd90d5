"""The longest stall of the window, and the longest wait for Cancel, in each phase of work on a large table.

    python -m benchmarks.responsiveness [--rows 1000000] [--only WORD ...]

Each phase is cancelled at a few moments, and then run to its end. "Stall" is the worst of all those runs, and "Cancel"
the longest wait for the work's thread to end. "Deaf" is the longest stretch in which the work never looked for a
Cancel, which covers the moments that were not tried. The exit status is 1 past 100 ms of stall or 500 ms of either.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
import pyreadstat
from sklearn.datasets import make_classification

from benchmarks.watching import Watch, open_window
from engine.evaluate.validation_plan import ValidationPlan
from engine.project.recipe import Recipe
from gui.kit.messages import Button
from gui.pages.predict.page import PredictPage
from tests.gui.driver import Driver
from tests.gui.stress.tours import add_formula, add_reasons, export_slides, look_along_a_column, views_of

MOST_STALL, MOST_CANCEL = 0.1, 0.5
_CANCEL_AFTER = (0.2, 1, 4)
_COMPARE_SECONDS = 40
"""Compare all is only these phases in a row, so it is not followed to its end."""

_FORMULA = 'IF(LEFT([town], 6) = "town 1", [x0] / [x1], [x2])'
_WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "xlsx": lambda frame, path: frame[: len(frame) // 10].to_excel(path, index=False, engine="xlsxwriter"),
}
"""The formats with readers of their own. A workbook gets a tenth of the rows, since it is slow to write."""

Phase = tuple[str, Callable[[], object]]


def write_table(path: Path, n_rows: int) -> None:
    """18 numbers, two categories and two classes."""
    values, labels = make_classification(n_rows, 20, n_informative=10, flip_y=0.05, random_state=0)
    columns = {f"x{place}": values[:, place].round(4) for place in range(18)}
    for name, place, n_levels in [("plan", 18, 5), ("town", 19, 300)]:
        levels = np.array([f"{name} {level}" for level in range(n_levels)])
        columns[name] = levels[values[:, place].argsort().argsort() * n_levels // n_rows]
    pyarrow.csv.write_csv(pyarrow.table(columns | {"outcome": np.array(["no", "yes"])[labels]}), path)


def write_untidy_table(source: Path, path: Path) -> None:
    """The same rows with blanks, identifiers, times and money, which are slower to read."""
    frame, random = pyarrow.csv.read_csv(source).to_pandas(), np.random.default_rng(0)
    frame = frame.mask(random.random(frame.shape) < 0.05)
    numbers = pd.Series(random.integers(10**7, size=len(frame)))
    texts = {
        "order": "O-" + frame.index.astype(str),
        "customer_id": "C" + (numbers % max(len(frame) // 3, 1)).astype(str),
        "placed": (pd.Timestamp("2020-01-01") + pd.to_timedelta(10 * numbers, "s")).astype(str),
        "paid": "$" + (numbers / 100).astype(str),
    }
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(pd.DataFrame(texts).join(frame), preserve_index=False), path)


def phases(driver: Driver, source: Path, is_wanted: Callable[[str], bool]) -> Iterator[Phase]:
    """Each goes on from where the last one left the window. Those that "Open", "Grow" or "Save" are never skipped."""
    session, workspace, menus = driver.session, driver.workspace, driver.window.menus
    pages = {page.title: page for page in workspace.pages}
    data, tree, evaluate = pages["Data"], pages["Tree"], pages["Evaluate"]

    holdout = ValidationPlan(validation="holdout")  # folds would only repeat the growing

    def open_file(path: Path) -> None:
        session.history.set_saved(session.history.mark)
        driver.window.open_path(path)

    def grow(**recipe: object) -> None:
        if session.run and session.run.needs_score:
            session.remove_run()
        session.set_recipe(Recipe(**recipe))
        workspace.side.grow_button.click()

    def save(command: str, name: str) -> None:
        driver.choose_file(source.with_name(name))
        menus[command].trigger()

    def score_after(act: Callable[[], object]) -> Callable[[], object]:
        """For a change that is made at once, and whose scoring is what Cancel stops."""
        before = session.run
        return lambda: act() if session.run is before else session.score()

    def views(title: str) -> Iterator[Phase]:
        for name, act in views_of(workspace, pages[title]):
            yield f"{name} ({session.run.title})", act
            if name.endswith("Importance") and is_wanted(name):
                yield f"{name}, along a column ({session.run.title})", partial(look_along_a_column, workspace)

    def cut_back() -> None:
        session.select_node(1)
        driver.answer(Button.No)
        tree.steering.cut_back()

    def move_threshold() -> None:
        evaluate.tabs.setCurrentWidget(view := next(it for it in evaluate.tabs.views if it.title == "Threshold"))
        view.slider.setValue(30)

    def predict(path: Path, command: str = "score-file") -> None:
        driver.choose_file(path)
        menus[command].trigger()

    def save_results() -> None:
        driver.choose_file(source.with_name("scored.csv"))
        scoring.save.click()

    untidy = source.with_name("untidy.csv")
    write_untidy_table(source, untidy)
    yield "Read an untidy CSV file", partial(open_file, untidy)
    for suffix, write in _WRITERS.items():
        if is_wanted(title := f"Read a .{suffix} file"):
            write(pyarrow.csv.read_csv(source).to_pandas(), path := source.with_suffix(f".{suffix}"))
            yield title, partial(open_file, path)
    yield "Open the CSV file", partial(open_file, source)
    yield "Select a column", partial(data.select, ["x3"])
    yield "Sort by a number", data.inspector.falling.click
    yield "Select a category", partial(data.select, ["town"])
    yield "Sort by a category", data.inspector.falling.click
    yield "Grow the default tree, and score it", grow
    yield "Select a node", partial(session.select_node, 2)
    yield "Show a node's rows", tree.show_rows
    yield from views("Evaluate")
    yield "Move the threshold", score_after(move_threshold)
    yield from views("Segments")
    yield "Reasons for one case", partial(workspace.show_page, "predict")
    yield "Predict for the file", partial(predict, source)
    yield "Predict for the untidy file", partial(predict, untidy)
    if (scoring := workspace.page(PredictPage).file).scored:
        yield "Predict with reasons", partial(add_reasons, workspace)
        yield "Predict and save the results", save_results
    yield "Check on new data", partial(predict, untidy, "check-file")
    yield "Export the report", partial(driver.start_export, source.with_name("report.html"))
    yield "Tree", partial(workspace.show_page, "tree")
    yield "Change the size", score_after(partial(tree.size_bar.slider.setValue, 20))
    yield "Cut a branch back", score_after(cut_back)
    yield "Undo", session.undo
    yield "Save the project", partial(save, "save-as", "project.coppice")
    if source.with_name("project.coppice").exists():
        yield "Open the project", partial(open_file, source.with_name("project.coppice"))
    yield "Add a formula", partial(add_formula, driver, _FORMULA)
    yield "Grow the guided tree", partial(grow, base="guided", validation=holdout)
    yield from views("Segments")
    yield "Export the slides", partial(export_slides, driver, source.with_name("slides.pptx"))
    yield "C4.5", partial(grow, base="c45", validation=holdout)
    yield "CHAID", partial(grow, base="chaid", validation=holdout)
    yield "Gradient boosting, 30 rounds", partial(grow, ensemble="boosting", chosen={"n_trees": 30}, validation=holdout)
    yield "Grow a forest of 6", partial(grow, ensemble="forest", chosen={"n_trees": 6}, validation=holdout)
    yield from views("Combiner")
    yield "Change the rule", score_after(partial(session.set_rule, "majority", None))
    yield from views("Evaluate")
    yield "Compare all", evaluate.compare_all


def measure(driver: Driver, name: str, act: Callable[[], object]) -> bool:
    """Prints the phase's line, and says whether it kept within the limits."""
    watches = []
    for delay in (*_CANCEL_AFTER, _COMPARE_SECONDS if name == "Compare all" else None):
        watches.append(Watch(driver.window, act, delay))
        assert not driver.problem, driver.problem
        if watches[-1].cancel_seconds is None:
            break
    stall, deafness = max(watch.stall for watch in watches), max(watch.deafness for watch in watches)
    cancel = max(watch.cancel_seconds or 0 for watch in watches)
    milliseconds = " | ".join(f"{1000 * seconds:.0f}" if seconds else "–" for seconds in (stall, cancel, deafness))
    print(f"| {name} | {watches[-1].seconds:.1f} | {milliseconds} |", flush=True)
    return stall <= MOST_STALL and max(cancel, deafness) <= MOST_CANCEL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="measure phases with these words")
    arguments, is_met = parser.parse_args(), True

    def is_wanted(title: str) -> bool:
        return any(word in title for word in arguments.only)

    with tempfile.TemporaryDirectory() as name:
        source = Path(name, "table.csv")
        write_table(source, arguments.rows)
        driver = open_window(Path(name))
        print("| Phase | Seconds | Stall, ms | Cancel, ms | Deaf, ms |\n|---|---|---|---|---|")
        for title, act in phases(driver, source, is_wanted):
            if is_wanted(title):
                is_met &= measure(driver, title, act)
            elif title.startswith(("Open", "Grow", "Save")):
                Watch(driver.window, act)
        driver.window.jobs.shut_down()
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
