"""Running a checked git command. Start at `run.py`."""
