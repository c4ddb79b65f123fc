"""What the environment says about the network, for pages, the browser and `get` alike."""
