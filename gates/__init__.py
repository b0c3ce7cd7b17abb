"""A Chain in, Verdicts out. One module per gate."""
