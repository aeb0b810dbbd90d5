"""Trees and charts as matplotlib figures."""
