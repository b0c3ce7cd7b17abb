"""Reading the words, numbers and formulas of a step. Shared by the gates."""
