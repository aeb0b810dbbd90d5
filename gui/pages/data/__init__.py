"""The Data tab: the table, how it was read, and what each column is for."""
