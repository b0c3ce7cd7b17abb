"""Oogiri-GO, and other tables of people's rated answers to pictures and questions."""
