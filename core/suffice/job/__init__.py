"""A job: its settings, its log, and what can be done with it. Every interface drives it."""
