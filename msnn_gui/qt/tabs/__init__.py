"""The ways to look at a folder. Each computes only while it is visible."""
