"""Find each image's caption: in a table, in a file beside it, or inside it."""
