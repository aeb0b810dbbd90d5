"""What the members of an ensemble say, each alone and all together."""
