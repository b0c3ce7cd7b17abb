"""What the readers of CNXML and PDF textbooks share: pieces, LaTeX and the final answer."""
