"""A model on new rows, beside what it was like on its own."""
