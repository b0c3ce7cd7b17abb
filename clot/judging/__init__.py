"""Putting questions to a model, and scoring what it answers."""

ALL = "all"
"""In place of a task or a language: every one."""
FEWEST_PROMPTS = 10
"""With fewer, a bootstrap interval is far too narrow."""
