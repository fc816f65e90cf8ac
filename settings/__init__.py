"""Where things live, the settings and whom they are trusted from, and every message."""
