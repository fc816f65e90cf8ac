"""One reader for each log format, giving redacted turns."""
