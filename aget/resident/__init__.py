"""The process that stays between commands, for open browsers and for `aget warm`."""
