"""A run, and what Scrapy needs to carry it out."""
