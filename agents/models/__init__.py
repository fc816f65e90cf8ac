"""Reaching a language model, and keeping each request within its limits and the day's cap."""
