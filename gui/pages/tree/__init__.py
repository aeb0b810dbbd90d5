"""The Tree tab: the picture, the panel for one node, and steering by hand."""
