"""What a hook does. Everything here is on the path of an edit, so it imports as little as it can."""
