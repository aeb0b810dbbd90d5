"""Criteria and split searches, over a whole level of a tree at a time."""
