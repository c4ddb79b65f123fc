"""Which pages a run fetches, and in what order."""
