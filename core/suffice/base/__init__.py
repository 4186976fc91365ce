"""What every layer uses: errors, array types, notes and progress bars."""
