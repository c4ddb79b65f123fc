"""What aget knows about requests and responses."""
