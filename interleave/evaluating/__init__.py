"""Scores a model, with and without its pictures, and compares what it was trained on."""
