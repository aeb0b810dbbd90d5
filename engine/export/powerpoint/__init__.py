"""A tree as a PowerPoint deck, in which every shape, line, word, table and chart can be edited."""
