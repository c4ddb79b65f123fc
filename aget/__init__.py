"""Turn web pages, and logins that the user approves, into content an AI agent can use."""

__version__ = "0.2.0"
