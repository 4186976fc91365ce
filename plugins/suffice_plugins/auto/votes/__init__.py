"""The consensus `bayes`, which weighs votes and guesses."""
