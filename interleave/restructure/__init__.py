"""A Document in, a draft Chain out. The model writes a plan, and code assembles it."""
