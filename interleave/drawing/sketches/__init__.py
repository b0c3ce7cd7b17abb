"""Sketches: short lists of marks, drawn just as they are written."""
