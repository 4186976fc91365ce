"""The built-in utilities."""
