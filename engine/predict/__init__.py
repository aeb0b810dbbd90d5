"""What a model says about new rows, and about one case."""
