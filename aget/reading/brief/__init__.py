"""`--brief` and `--links`: a page with fewer and shorter addresses."""
