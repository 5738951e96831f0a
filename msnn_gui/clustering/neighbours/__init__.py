"""From vectors to ranked neighbour lists."""
