"""Recipes: their types, and the files that hold them."""
