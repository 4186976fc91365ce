"""What several components share. Heavy libraries load on first use."""
