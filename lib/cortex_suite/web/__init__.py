"""The optional daemon, and the dashboard that it serves."""
