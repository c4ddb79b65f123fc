"""Pages that a browser saved, and mail. Each becomes one page of HTML, and nothing is fetched for it."""
