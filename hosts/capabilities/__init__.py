"""The doors for a pydantic-ai agent."""
