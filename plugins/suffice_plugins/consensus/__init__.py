"""Simple rules that weigh votes, for comparison with the default."""
