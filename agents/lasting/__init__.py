"""Judging, without a language model, what in a person's message is worth remembering."""
