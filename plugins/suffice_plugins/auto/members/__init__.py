"""The classifiers that the stack weighs. Each also works alone."""
