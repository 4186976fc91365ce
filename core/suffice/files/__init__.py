"""A job on a file: its pile, the seats of those who answer, its sheets and its export."""
