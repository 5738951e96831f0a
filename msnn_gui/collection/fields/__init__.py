"""What the files say about each image, as typed columns."""
