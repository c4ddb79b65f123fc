"""Noncharacters that carry through anydoc's text what its model has no place for."""

SLIDE = "\ufdd0"
RAISED = "\ufdd1", "\ufdd2"
LOWERED = "\ufdd3", "\ufdd4"
