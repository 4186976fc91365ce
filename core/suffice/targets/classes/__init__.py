"""A label is one of some classes."""
