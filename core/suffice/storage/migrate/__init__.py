"""Brings jobs of formats 1 and 2 to format 3. Nothing outside this package knows those formats."""
