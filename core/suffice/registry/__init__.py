"""Finds plugins, and turns a config into components."""
