"""HTTP clients. Every module here has `requests(project)`."""
