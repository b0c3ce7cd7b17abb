"""A model that reasons with a pencil: generate, draw, continue."""
