"""The four spiders, installed as `aget.spiders`."""
