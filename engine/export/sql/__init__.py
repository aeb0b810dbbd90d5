"""A model as one SQL statement, and a segment as a WHERE clause, for each database."""
