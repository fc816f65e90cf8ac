"""The commands: a thin door onto `api`."""
