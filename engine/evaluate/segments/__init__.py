"""The gains table: a model's segments, highest rate first, with all that is known of each."""
