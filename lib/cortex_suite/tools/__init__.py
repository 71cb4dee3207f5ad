"""The operations, a module per subject, and the two toolboxes that serve them."""
