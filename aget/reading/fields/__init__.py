"""`aget extract`: named fields, tables and records of stored pages."""
