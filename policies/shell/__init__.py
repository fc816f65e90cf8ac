"""From a command's text to a plan of argument vectors, or a denial. Start at `commands.py`."""
