"""The report: one web page that needs no other file and no network."""
