"""How long a bundle takes to show its window.

xvfb-run -a -s -noreset python benchmarks/start_time.py dist/Coppice/Coppice

Without -noreset, Xvfb restarts whenever a search for the window ends, and turns the program away meanwhile.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

RUNS = 5
TABLE = os.path.join(os.path.dirname(__file__), "..", "resources", "samples", "loans.csv")


def seconds_until(title: str, command: list[str], home: str) -> float:
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    started = time.perf_counter()
    with subprocess.Popen(command, env={**os.environ, "COPPICE_HOME": home}) as program:
        while subprocess.run(search, capture_output=True).returncode:
            if program.poll() is not None:
                raise SystemExit("The program ended without showing its window.")
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        program.terminate()
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        for event, title in (("table open", "^loans.csv"), ("window shown", "Coppice$")):
            # The first start fills the caches, and is left out.
            times = [seconds_until(title, [*sys.argv[1:], TABLE], home) for _ in range(RUNS + 1)][1:]
            print(f"{event}: median {statistics.median(times):.2f} s, at most {max(times):.2f} s")


if __name__ == "__main__":
    main()
