"""The built-in audit policies."""
