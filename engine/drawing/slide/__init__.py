"""The slide: a whole tree whose leaves line up with their bars and figures, under a title that states the finding."""
