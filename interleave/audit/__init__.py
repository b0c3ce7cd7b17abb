"""Reviewing a run by eye."""
