"""The document, its history and the .coppice file."""
