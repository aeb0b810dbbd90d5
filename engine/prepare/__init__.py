"""Work on a table that is already read: its kinds, roles and filters, and what to suggest about them."""
