"""An application's end users: their homes, the turns that wait, and the local queue. Start at `homes.py`."""
