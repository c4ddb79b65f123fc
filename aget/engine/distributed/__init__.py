"""Workers that share a job through Redis."""
