"""A body, its URL and options in, a document out. No Scrapy, network or disk writes."""
