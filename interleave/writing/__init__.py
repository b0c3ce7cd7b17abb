"""A document in, a judged chain out. Start at `ChainMaker.make` in `chains.py`."""
