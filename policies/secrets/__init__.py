"""The secret filter. Start at `filter.py`."""
