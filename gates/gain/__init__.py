"""The information-gain gate: is the reasoning harder without this image?"""
