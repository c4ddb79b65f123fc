"""What browse replies: the page as short lines with its controls, or the lines that have changed."""
