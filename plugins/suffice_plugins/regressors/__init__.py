"""The built-in models for numbers. They are components of the kind `classifier`."""
