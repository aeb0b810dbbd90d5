"""Validation, metrics, importance and comparison."""
