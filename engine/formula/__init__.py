"""What a user says a new column is, as a formula or a recode, and how that becomes a derivation."""
