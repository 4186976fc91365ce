"""The default for numbers. Its models are components of the kind `classifier`."""
