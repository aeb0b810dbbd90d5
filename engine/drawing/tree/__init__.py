"""A tree's picture: what cards say, which are shown, where they go, and the page around them."""
