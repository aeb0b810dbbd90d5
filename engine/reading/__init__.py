"""Files to a table, with a receipt of what was decided, and the roles of its columns."""
