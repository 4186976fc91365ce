"""The one job object, and the Python interface to it."""
