"""`get`: answers questions about this computer with shell commands that cannot change it. No Scrapy."""
