"""What names and calls refer to, worked out when asked from what the source declares. Nothing is stored."""
