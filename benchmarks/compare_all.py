"""The time that Compare all takes on real tables, beside that of another checkout.

python -m benchmarks.compare_all [TABLE ...] [--beside FOLDER]

FOLDER is a checkout with its kernels compiled, such as one of the first release, 212ae26. It needs an idle machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


def time_compare_all(path: str) -> float:
    """With whichever `engine` is on the path. The first release took its settings in another form."""
    comparing, engine = import_module("engine.project.comparing"), import_module("engine")
    table, progress = engine.read_table(path), import_module("engine.base.progress").Progress()
    is_first = not hasattr(comparing, "Recipe")
    plan = import_module("engine.reading.plan" if is_first else "engine.prepare.advising").suggest_plan(table, "y")
    settings: list[Any] = [{}, comparing.ValidationPlan()] if is_first else [comparing.Recipe()]
    start = last = time.perf_counter()
    for run in comparing.compare_all(table, plan, *settings, [], progress):
        print(
            f"    {run if isinstance(run, str) else run.title:20} {time.perf_counter() - last:6.2f} s", file=sys.stderr
        )
        last = time.perf_counter()
    return last - start


def in_checkout(folder: Path, path: Path) -> float:
    command = [sys.executable, "-P", "-B", __file__, "--file", str(path)]
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    return float(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", default=["credit", "lending_club"])
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--file", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.file:
        print(time_compare_all(arguments.file))
        return
    from benchmarks.real_tables import real_table

    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.tables:
            real_table(name).to_csv(path := Path(folder, f"{name}.csv"), index=False)
            own = in_checkout(ROOT, path)
            print(f"{name}: {own:.1f} s", flush=True)
            if arguments.beside:
                other = in_checkout(arguments.beside, path)
                print(f"{name}: {other:.1f} s in the other checkout, so {other / own:.1f} × its speed", flush=True)


if __name__ == "__main__":
    main()
