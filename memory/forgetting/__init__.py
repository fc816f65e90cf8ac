"""Taking words out of a folder, and out of our state."""
