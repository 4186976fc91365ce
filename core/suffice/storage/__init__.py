"""The job file: its tables, and the ids by which it knows rows."""
