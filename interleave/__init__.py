"""Interleave."""
