"""Panels that explain and review the clusters. Each takes the workspace, and computes only while it is visible."""
