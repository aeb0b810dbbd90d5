"""Growing, pruning, ensembles and the table of methods."""
