"""Saved logins: their files, their scope, and their replay. No Scrapy."""
