"""Errors, progress, setting specs and other small things that every package uses."""
