"""Server frameworks. Every module here has `routes(project)`."""
