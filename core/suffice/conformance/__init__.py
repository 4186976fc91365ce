"""What stands behind `suffice.testing`."""
