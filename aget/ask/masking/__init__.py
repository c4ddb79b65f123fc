"""Keeps secret values from the model, the log and the cache."""
