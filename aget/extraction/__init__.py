"""What every type of input has in common: how it is known, and the document that it becomes."""
