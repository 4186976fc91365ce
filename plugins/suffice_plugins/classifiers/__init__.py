"""Classifiers that belong to no preset."""
