"""The built-in rules that weigh votes and guesses."""
