"""A Chain in, a Verdict out. One module per gate."""
