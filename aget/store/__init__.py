"""What aget keeps on disk: runs, manifests and the cache."""
