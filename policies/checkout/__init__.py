"""What git would make of a project, worked out without running git."""
