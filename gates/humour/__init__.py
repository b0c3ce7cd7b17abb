"""The gates for jokes, whose reasoning is association and whose answer is a person's."""
