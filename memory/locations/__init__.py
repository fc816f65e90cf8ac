"""Where memory folders are: a project's, the personal one, and those of other programs."""
