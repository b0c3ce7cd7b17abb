"""What the readers of textbooks share: pieces, references, LaTeX and the final answer."""
