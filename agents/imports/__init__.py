"""Copying another program's memories. Start at `importing.py`."""
