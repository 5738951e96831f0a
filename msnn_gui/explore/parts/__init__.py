"""Parts: the features under their names, and what can be asked of them."""
