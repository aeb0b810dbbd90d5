"""Changing a tree by hand. Each change returns a new tree."""
