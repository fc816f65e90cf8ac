"""Memory files as Claude Code writes them: read tolerantly, and changed only in the bytes that must change."""
