"""Draws a declarative spec, and checks the result."""
