"""The built-in stopping rules."""
