"""PreTeXt books: their solved examples and exercises."""
