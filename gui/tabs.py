"""The ids of the window's tabs. Projects store them, so they stay as they are when a title changes."""

from enum import StrEnum


class Tab(StrEnum):
    DATA = "data"
    TREE = "tree"
    COMBINER = "combiner"
    EVALUATE = "evaluate"
    RULES = "rules"
    PREDICT = "predict"
