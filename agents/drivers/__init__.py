"""What turns a helper into operations on a draft: a tool loop, typed proposals, or code alone."""
