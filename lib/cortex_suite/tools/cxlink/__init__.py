"""CX-LINK: its operations, under its own names, as views over the one store and the one index."""
