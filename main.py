"""Starts Coppice from a checkout or a bundle."""

import sys

from gui.launch import main

if __name__ == "__main__":
    sys.exit(main())
