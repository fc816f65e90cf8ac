"""From a conversation's new turns to one run. Start at `extract.py`."""
