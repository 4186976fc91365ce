"""A job on a file: how the file is read, its sheets, and all that is written from it."""
