"""Strains the real window, and fails on a crash, a hang, a stale result or memory that is not given back.

xvfb-run -a python -m benchmarks.stress tables [--only wide ...] [--scale 1]
xvfb-run -a python -m benchmarks.stress actions [--steps 3000] [--seed 0]
"""

import argparse
import faulthandler
import tempfile
from pathlib import Path

import psutil
import pytest

from benchmarks.watching import Watch, open_window
from engine.project.recipe import Recipe
from gui.app import Application
from tests.gui.driver import Driver
from tests.gui.stress import checks, tables, tours
from tests.gui.stress.wanderer import Wanderer

_RECIPES = (
    Recipe(),
    Recipe("guided"),
    Recipe("c45"),
    Recipe("chaid"),
    Recipe(ensemble="forest", chosen={"n_trees": 10}),
    Recipe(ensemble="boosting", chosen={"n_trees": 10}),
)
_STEPS_A_ROUND = 250
_HANG_SECONDS = 900


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def strain_with(driver: Driver, path: Path) -> None:
    """Prints a line for each method: its slowest step, and the step at which the window stalled longest."""
    for recipe in _RECIPES:
        watches = {}
        for name, act in tours.tour(driver, path, recipe):
            faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
            watches[name] = Watch(driver.window, act)
            checks.check_nothing_is_stale(driver.workspace)
            if driver.problem:
                print(f"  {name}: {driver.problem}")
                driver.window.banner.hide()
        seconds, slowest = max((watch.seconds, name) for name, watch in watches.items())
        stall, stalled = max((watch.stall, name) for name, watch in watches.items())
        print(
            f"| {path.stem} | {recipe.method} | {slowest}, {seconds:.1f} s "
            f"| {stalled}, {1000 * stall:.0f} ms | {megabytes():.0f} |",
            flush=True,
        )


def strain(folder: Path, names: list[str], scale: float) -> None:
    driver = open_window(folder)
    print("| Table | Method | Slowest step | Longest stall | Memory after, MB |\n|---|---|---|---|---|")
    for table in tables.STRAINS:
        if not names or table.__name__ in names:
            strain_with(driver, tables.write(table, scale, folder))
    driver.window.jobs.shut_down()


def wander(folder: Path, n_steps: int, seed: int) -> None:
    _ = Application()
    user = Wanderer(seed, folder, pytest.MonkeyPatch())
    at_first = alive = user.census_when_closed()
    n_reported = 0
    for done in range(0, n_steps, _STEPS_A_ROUND):
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        user.wander(_STEPS_A_ROUND)
        alive = user.census_when_closed()
        print(f"{done + _STEPS_A_ROUND:>6} steps: {megabytes():.0f} MB; alive: {dict(alive)}", flush=True)
        for report in list(user.faults.values())[n_reported:]:
            print(report, flush=True)
        n_reported = len(user.faults)
    user.leave()
    print(dict(user.tally))
    checks.check_nothing_piles_up(at_first, alive)
    assert not user.faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["tables", "actions"])
    parser.add_argument("--only", nargs="+", default=[], choices=[table.__name__ for table in tables.STRAINS])
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.kind == "tables":
            strain(Path(folder), arguments.only, arguments.scale)
        else:
            wander(Path(folder), arguments.steps, arguments.seed)


if __name__ == "__main__":
    main()
