"""The agent skill and adapter templates, installed as `aget.skills`."""
