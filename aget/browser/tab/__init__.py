"""Action plans. Checking one, and a dry run, never import Playwright."""
