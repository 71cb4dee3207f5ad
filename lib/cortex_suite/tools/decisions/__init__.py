"""Why the code is this way, and whether the decision still holds."""
