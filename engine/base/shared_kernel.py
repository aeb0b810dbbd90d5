"""Compiled, this holds the memoryview code that Cython would otherwise repeat in every kernel. `setup.py` makes it."""
