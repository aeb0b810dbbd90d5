"""Widgets that show the engine's pictures, and their mouse and keyboard handling."""
