"""Putting questions to a model, and scoring what it answers."""
