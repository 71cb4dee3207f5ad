"""Documents made from the index."""
