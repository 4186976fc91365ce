"""A labelling job, saved in one SQLite file."""
