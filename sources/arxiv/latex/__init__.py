"""LaTeX to blocks and figures, without TeX: lexer, expander, tree, renderer, blocks."""
