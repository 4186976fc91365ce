"""The probability estimators that any classifier can use."""
