"""The `coppice` command. It is installed as `coppice_desktop`, a name that no file of the user's will have."""

import sys
from pathlib import Path


def main() -> int:
    # With PYTHONPATH=. a user's own engine.py or gui.py would come before the packages that lie beside this one.
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from gui import launch

    return launch.main()
