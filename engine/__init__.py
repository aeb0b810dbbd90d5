"""Everything in Coppice but its window."""
