"""Raw things to rows. Each kind has an encoder here, and all share one hash table."""
