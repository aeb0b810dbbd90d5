"""The guided tree: a small tree with round thresholds, grown on an ensemble's estimates."""
