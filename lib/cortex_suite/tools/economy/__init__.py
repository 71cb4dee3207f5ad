"""The tools that save tokens, and those that plan how to spend them."""
