class Unavailable(Exception):
    """This computer has no sandbox that get can use. The message says why."""
