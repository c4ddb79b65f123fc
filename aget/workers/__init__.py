"""Child processes: one program, one protocol, and the pool of those that read pages."""
