"""Where each command's pages go, and what it reports."""
