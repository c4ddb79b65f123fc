"""The HTTP client, and what the environment says about the network."""
