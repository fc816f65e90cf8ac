"""How `Memory.commit` reaches the disk: all or none, through crashes and others' edits. Start at `landing.py`."""
