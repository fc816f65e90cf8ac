"""Running one program behind the kernel's wall. Start at `wall.py`."""
