"""The Predict tab, and the commands that take a model elsewhere."""
