"""The kinds of similarity between images, one in each file."""
