"""The operations behind every command."""
