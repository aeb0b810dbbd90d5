"""Learning ensembles of trees."""
