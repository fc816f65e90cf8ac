"""One memory folder: its location, format, index, drafts, review, commit and ledger."""
