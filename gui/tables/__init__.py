"""Item models and views for tables of any length."""
