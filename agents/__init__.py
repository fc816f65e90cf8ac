"""One run of one helper. Every language-model call is in this room."""
