"""Gives each accepted chain its pictures."""
