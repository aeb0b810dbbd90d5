"""The Evaluate tab: how good the model is, and how the methods compare."""
