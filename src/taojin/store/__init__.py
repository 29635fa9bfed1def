"""What a run folder holds: shards, corpus versions, the ledger, manifests and the shard cache."""
