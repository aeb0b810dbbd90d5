"""Column kinds, and tables encoded and sorted for learning."""
