"""A label is a number, and is wrong when it is off by more than a tolerance."""
