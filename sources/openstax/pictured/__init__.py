"""Working that a book prints as pictures, recovered from the words that describe them."""
