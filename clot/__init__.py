"""Reserved for training on the corpus. It holds no code yet."""
