"""Utilities that belong to no preset."""
