"""The table of criteria. Each one's formula is that of its family, in `scorer_kernel`."""

from dataclasses import dataclass

CLASSES, NUMBERS = "classification", "regression"


@dataclass(frozen=True)
class Criterion:
    title: str
    gain_names: dict[str, str]
    """What its gain is called, for each task that it suits."""
    family: str

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(self.gain_names)

    @property
    def is_test(self) -> bool:
        """Whether it ranks splits by a p-value."""
        return self.family == "test"

    @property
    def is_in_bits(self) -> bool:
        return self.family in ("information", "ratio")

    @property
    def takes_handicap(self) -> bool:
        """Whether it is known how much it gains by luck."""
        return self.family in ("squares", "information")


CRITERIA = {
    "gini": Criterion("Gini", {CLASSES: "Gini gain"}, "squares"),
    "entropy": Criterion("Entropy", {CLASSES: "Information gain"}, "information"),
    "gain_ratio": Criterion("Gain ratio", {CLASSES: "Gain ratio"}, "ratio"),
    "error": Criterion("Error", {CLASSES: "Error gain"}, "error"),
    "chi_square": Criterion("Chi-square", {CLASSES: "Chi-square", NUMBERS: "F"}, "test"),
    "variance": Criterion("Variance", {NUMBERS: "Variance removed"}, "squares"),
}
