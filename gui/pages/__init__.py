"""One page per tab. Pages talk through the session and never import each other."""
