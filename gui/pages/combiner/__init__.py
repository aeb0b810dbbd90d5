"""The Combiner tab: how the members of an ensemble come to one answer."""
