"""Makes sessions: by import, or through a login window."""
