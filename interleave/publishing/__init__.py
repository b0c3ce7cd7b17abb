"""What leaves a run: its shards, decision samples and report."""
