"""OpenDocument's text and styles, which its sheets and slides share too."""
