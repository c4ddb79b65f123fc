"""A browser that stays open, so that an agent can look, act and look again."""
