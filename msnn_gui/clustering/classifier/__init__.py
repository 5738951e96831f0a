"""Sorting items into classes from a few examples, with help from the items that have no class yet."""
