"""What a statement says, as far as word lists can tell: its words, values and literals, and what it denies."""
