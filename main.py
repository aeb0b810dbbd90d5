"""Starts Coppice's window, or one of its subcommands."""
