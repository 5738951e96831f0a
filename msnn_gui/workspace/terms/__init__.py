"""The terms of the filter."""
