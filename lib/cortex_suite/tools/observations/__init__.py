"""The tools of the observation memory, under its names and arguments, as views over our store."""
