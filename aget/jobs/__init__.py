"""Options, declared once, and the validated jobs that they make up."""
