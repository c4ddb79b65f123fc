"""Web pages: parsing, clean-up, the choice of main content, and writing it out."""
