"""Joins config, features, engine and job."""
