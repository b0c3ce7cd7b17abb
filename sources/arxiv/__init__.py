"""arXiv papers and other LaTeX sources."""
