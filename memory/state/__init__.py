"""What we keep outside the memory folder: its history and the copies that undo needs."""
