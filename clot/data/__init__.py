"""From contests to instruction data and test questions."""
