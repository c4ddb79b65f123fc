"""Named collections of documentation."""
