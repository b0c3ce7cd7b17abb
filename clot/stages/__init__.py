"""Each stage of the method. Called again, a stage redoes only what its inputs changed."""
