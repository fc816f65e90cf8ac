"""Locks for long work on a folder."""
