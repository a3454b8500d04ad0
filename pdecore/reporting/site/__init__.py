"""The results site: static files that open from a folder, with no server."""
