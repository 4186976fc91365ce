"""A working component of each kind. A new plugin starts as a copy of one, and the manual shows them."""
