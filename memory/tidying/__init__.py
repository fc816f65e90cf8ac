"""The part of a dream that code does. Start at `tidy.py`."""
