"""The two ways in which work ends early without a bug."""

OUT_OF_MEMORY = "There is not enough memory for this. Try fewer rows, columns or trees."


class CoppiceError(Exception):
    """The input is at fault. The message names the cause in one line, for the user."""


class Cancelled(Exception):
    """The user asked for the work to stop."""
