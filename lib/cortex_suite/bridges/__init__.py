"""Calls across languages: HTTP routes and requests, FFI exports and imports, and their joins. No SQL."""
