"""Trees, ensembles and how they send a row. Nothing here learns."""
