"""The loop and the values that components see. It reads no file and names no component."""
