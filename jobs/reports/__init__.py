"""What became of the work, for the person."""
