"""Charts. Each is a function that draws on a figure, for the screen and for files alike."""
